"""What a short process of our own may do to start sooner. A program that imports the package gets none of it."""

from __future__ import annotations

import atexit
import gc
import re
from typing import Any

_compile = re.compile


class DeferredPattern:
    """Compiles at its first use. Importing the YAML and Markdown libraries defines dozens that a check never uses."""

    __class__ = re.Pattern  # type: ignore[assignment]  # so that `re.sub` and its like take one

    def __init__(self, pattern: Any, flags: int = 0) -> None:
        self._words = (pattern, flags)

    def __getattr__(self, name: str) -> Any:
        value = getattr(_compile(*object.__getattribute__(self, "_words")), name)
        setattr(self, name, value)
        return value


def tune() -> None:
    # Most objects come from imports, and are worth collecting neither then nor at the exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    re.compile = DeferredPattern  # type: ignore[assignment]
