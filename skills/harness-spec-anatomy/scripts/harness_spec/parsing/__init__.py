"""Reads YAML, JSON and Markdown as the harness does, and makes the text of those files safe to print."""
