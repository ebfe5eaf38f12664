"""Which release npm would install for a pin, a tag or a range."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Union

from .known_releases import RELEASES, TAGS, Release, release_of

# Numbers, then 1 for a stable version, then the parts of a pre-release. Tuples of this form sort as versions do.
Version = tuple[int, int, int, int, tuple[tuple[int, Union[int, str]], ...]]
Bound = tuple[Callable[[Any, Any], bool], Version]

_PART = r"(\d{1,9}|[xX*])"
_TERM = rf"(\^|~>?|[<>]=?|=|)v?{_PART}(?:\.{_PART})?(?:\.{_PART})?(?:-([\w.-]+))?(?:\+[\w.-]+)?"
_COMPARE = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class Choice(NamedTuple):
    """An undecided request, such as a git address, has neither a release nor `nothing`."""

    release: Release | None = None
    nothing: bool = False  # it was understood, and no release matches
    floats: bool = False  # the answer moves with npm's `latest` tag, and may by now be the successor


def _version(numbers: list[int], pre: str = "") -> Version:
    major, minor, patch = [*numbers, 0, 0, 0][:3]
    parts = tuple((0, int(part)) if part.isdigit() else (1, part) for part in pre.split(".") if part)
    return major, minor, patch, int(not pre), parts


def _parsed(version: str) -> Version:
    numbers, _, pre = version.partition("-")
    return _version([int(number) for number in numbers.split(".")], pre)


def _bounds(term: re.Match[str]) -> list[Bound]:
    sign, numbers = term[1], []
    for part in term.groups()[1:4]:
        if not (part and part.isdigit()):
            break
        numbers.append(int(part))
    if not numbers:
        return [(operator.lt, _version([0]))] if sign in ("<", ">") else []
    lowest, whole = _version(numbers, term[5] or ""), len(numbers) == 3
    kept = len(numbers)
    if sign == "^":
        kept = next((index + 1 for index, number in enumerate(numbers) if number), kept)
    elif sign.startswith("~"):
        kept = min(kept, 2)
    beyond = _version([*numbers[: kept - 1], numbers[kept - 1] + 1])
    if sign in _COMPARE and (whole or sign in (">=", "<")):
        return [(_COMPARE[sign], lowest)]
    if sign in _COMPARE:
        return [(operator.ge if sign == ">" else operator.lt, beyond)]
    if whole and sign in ("", "="):
        return [(operator.eq, lowest)]
    return [(operator.ge, lowest), (operator.lt, beyond)]


def _alternatives(request: str) -> list[list[Bound]] | None:
    found = []
    for alternative in request.split("||"):
        spaced = re.sub(r"^\s*(\S+) +- +(\S+)\s*$", r">=\1 <=\2", alternative)
        terms = [re.fullmatch(_TERM, word, re.A) for word in re.sub(r"(?<=[<>=~^]) +", "", spaced).split()]
        if not all(terms):
            return None
        found.append([bound for term in terms if term for bound in _bounds(term)])
    return found


def _allows(alternatives: list[list[Bound]], version: Version) -> bool:
    """A pre-release matches only a range that names a pre-release of the same version."""
    return any(
        all(compare(version, bound) for compare, bound in bounds)
        and (version[3] or any(bound[:4] == version[:4] for _, bound in bounds))
        for bounds in alternatives
    )


def rules_out(request: str, version: str) -> bool:
    """Whether a range is understood, and `version` lies outside it."""
    alternatives = _alternatives(request[:200])
    readable = re.fullmatch(r"(\d{1,9}\.){2}\d{1,9}(-[\w.-]{1,40})?", version, re.A)
    return bool(alternatives and readable and not _allows(alternatives, _parsed(version)))


def choose(request: str) -> Choice:
    """npm takes `latest` where the range allows it, and else the highest version."""
    request = request.strip().removeprefix("npm:").removeprefix("hedera-harness@")
    if request in TAGS:
        return Choice(TAGS[request], floats=request == "latest")
    if request in RELEASES:
        return Choice(RELEASES[request])
    alternatives = _alternatives(request) if len(request) < 200 else None
    if alternatives is None:
        return Choice()
    # Not every version of 1.1.x and of the successor is known, so those that the range names are taken to exist.
    named = [bound for bounds in alternatives for _, bound in bounds if bound[0] > 2 or bound[:2] == (1, 1)]
    versions = {version: f"{version[0]}.{version[1]}" for version in (*named, _version([3]), _version([3, 999]))}
    versions.update({_parsed(name): name for name in RELEASES})
    allowed = [name for version, name in sorted(versions.items()) if _allows(alternatives, version)]
    highest = release_of(allowed[-1]) if allowed else None
    if highest and TAGS["latest"].version in allowed:
        return Choice(TAGS["latest"], floats=not highest.has_recipes)
    return Choice(highest, nothing=not highest)
