"""The editor for YAML and JSON text. It changes only the span that an edit names, and verifies the result."""

from .entry_edits import edits_to_reach
from .verify import edited_text

__all__ = ["edited_text", "edits_to_reach"]
