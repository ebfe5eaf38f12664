"""Keeping a brief, and merging its changes into the files that were generated from it."""
