"""Turning a brief into the text of a recipe's files."""
