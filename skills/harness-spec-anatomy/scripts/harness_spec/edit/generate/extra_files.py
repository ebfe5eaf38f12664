"""The files that a brief asks for, apart from those that the harness itself reads."""

from __future__ import annotations

from ..write.change import Change
from ..write.generated_file import GeneratedFile
from .acceptance_from_brief import acceptance_files
from .recipe_files import Data


def extra_files(draft: Change, brief: Data, prds: list[str]) -> list[GeneratedFile]:
    """Return the extra files. `draft` holds the recipe, and `prds` has the path of each increment's PRD."""
    return acceptance_files(draft, brief, prds)
