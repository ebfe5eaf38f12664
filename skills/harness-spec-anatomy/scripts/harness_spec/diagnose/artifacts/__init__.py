"""Read the records and commits of a run. Nothing here judges them."""
