"""The create and review studies: tasks for any agent, graded by their outcome. See docs/evals.md."""
