"""Writing recipes: new ones from a brief, and edits to those that exist."""
