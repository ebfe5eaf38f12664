"""The records of a run, as they are: nothing here judges them."""
