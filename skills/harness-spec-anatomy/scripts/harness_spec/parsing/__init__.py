"""YAML, JSON and Markdown, read as the harness reads them, with a place for everything."""
