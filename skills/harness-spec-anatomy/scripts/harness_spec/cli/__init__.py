"""The command line: its arguments, and a handler for each command."""
