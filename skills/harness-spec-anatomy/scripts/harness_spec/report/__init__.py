"""Results and plans as text, JSON, GitHub annotations, SARIF and Markdown."""
