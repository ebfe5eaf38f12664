"""The one editor. It changes only the span that an edit names, and proves the result before handing it back."""

from .entry_edits import steps_to
from .verify import edited_text

__all__ = ["edited_text", "steps_to"]
