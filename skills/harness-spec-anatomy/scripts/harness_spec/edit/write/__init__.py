"""Changing files safely: the change in memory, the text editor, the diff and the transaction."""
