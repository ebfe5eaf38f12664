"""What a command line really runs: shell syntax, package managers, scripts and programs."""
