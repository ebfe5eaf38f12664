"""A recipe as the harness sees it."""
