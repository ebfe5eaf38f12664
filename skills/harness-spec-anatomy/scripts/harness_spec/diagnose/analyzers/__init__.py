"""Whose fault it was. Each module judges one way to lose a run."""
