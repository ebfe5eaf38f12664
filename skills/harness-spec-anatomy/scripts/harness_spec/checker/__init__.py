"""Running the rules on a project, and planning its run."""
