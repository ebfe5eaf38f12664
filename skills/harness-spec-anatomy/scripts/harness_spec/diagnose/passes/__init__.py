"""Whether a pass was earned. These modules read commits, and serve both recipe runs and 3.x runs."""
