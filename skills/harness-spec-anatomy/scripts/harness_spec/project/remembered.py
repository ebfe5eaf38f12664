"""Remember answers about the project, so that a brief gives the same files on a fresh clone and after the build."""

from __future__ import annotations

import json
from collections.abc import Callable
from copy import deepcopy
from functools import wraps
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def remembered(name: str) -> Callable[[_Function], _Function]:
    """Make a function give the answer that is in `Files.facts`, and store its answer there if there is none.

    Nothing is remembered if `facts` is None. The function's first argument is a `Files`, or has one as `files`. Its
    answer must be JSON data. `name` is stored with the answer, so change it only if the answer changes its meaning.
    """

    def decorate(function: _Function) -> _Function:
        @wraps(function)
        def answer(source: Any, *arguments: Any) -> Any:
            facts = getattr(source, "files", source).facts
            if facts is None:
                return function(source, *arguments)
            key = f"{name} {json.dumps(arguments, default=lambda package: package.folder)}"
            if key not in facts:
                facts[key] = function(source, *arguments)
            return deepcopy(facts[key])

        return cast(_Function, answer)

    return decorate


def without(facts: dict[str, Any], *names: str) -> dict[str, Any]:
    """Return `facts` without the answers that have these names, so that the project is asked again."""
    return {key: answer for key, answer in facts.items() if key.partition(" ")[0] not in names}
