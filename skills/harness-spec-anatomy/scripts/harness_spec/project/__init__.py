"""Facts about the app around a recipe, and the three programs that we ask: doctor, git and node."""
