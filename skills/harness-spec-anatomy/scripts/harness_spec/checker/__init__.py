"""Running the rules over a project, and rehearsing its run."""
