"""Reads npm version ranges, and finds the release that npm would install for a pin, a tag or a range."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple

from .known_releases import NPM_TAGS, RELEASES, Release, release_of

_MAX_RANGE_LENGTH = 200

_TERM = re.compile(
    r"""
    (?P<sign> \^ | ~>? | [<>]=? | ) [v=]*
    (?P<numbers> (?:\d{1,9}|[xX*]) (?: \. (?:\d{1,9}|[xX*]) ){0,2} )
    (?: - (?P<prerelease> [0-9A-Za-z-]+ (?:\.[0-9A-Za-z-]+)* ) )?
    (?: \+ [0-9A-Za-z.-]+ )?        # build metadata, which npm ignores
    """,
    re.VERBOSE | re.ASCII,
)
_EXACT_VERSION = r"(\d{1,9}\.){2}\d{1,9}(-[\w.-]{1,40})?"
_COMPARE = {"": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


class ReleaseChoice(NamedTuple):
    """What npm would install. If we cannot tell, as for a git address, both `release` and `nothing` are unset."""

    release: Release | None = None
    nothing: bool = False  # it was understood, and no release matches
    follows_latest_tag: bool = False  # the answer moves with npm's `latest` tag, and may by now be the successor


class _Version(NamedTuple):
    """A version whose fields are in an order that sorts as npm sorts versions."""

    numbers: tuple[int, ...]  # major, minor and patch
    is_stable: bool
    prerelease: tuple[tuple[int, int | str], ...]  # a number is (0, n), and sorts before a word, (1, word)


class _Bound(NamedTuple):
    compare: Callable[[Any, Any], bool]
    version: _Version


def _version(numbers: list[int], prerelease: str = "") -> _Version:
    parts = tuple((0, int(part)) if part.isdigit() else (1, part) for part in prerelease.split(".") if part)
    return _Version((*numbers, 0, 0, 0)[:3], not prerelease, parts)


def _parse_version(version: str) -> _Version:
    numbers, _, prerelease = version.partition("-")
    return _version([int(number) for number in numbers.split(".")], prerelease)


def _below(numbers: list[int]) -> _Bound:
    """Return the bound that excludes a version and all its pre-releases. For npm, `<2` means `<2.0.0-0`."""
    return _Bound(operator.lt, _version(numbers, "0"))


def _incremented(numbers: list[int]) -> list[int]:
    return [*numbers[:-1], numbers[-1] + 1]


def _bounds(sign: str, numbers: list[int], prerelease: str) -> list[_Bound]:
    """Return the bounds of one term, such as `^1.2`. `numbers` are the parts of its version before any wildcard."""
    if not numbers:
        return [_below([0])] if sign in ("<", ">") else []
    is_exact = len(numbers) == 3
    version = _version(numbers, prerelease if is_exact else "")
    at_least = _Bound(operator.ge, version)
    if sign == "^":
        fixed = next((index + 1 for index, number in enumerate(numbers) if number), len(numbers))
        return [at_least, _below(_incremented(numbers[:fixed]))]
    if sign in ("~", "~>"):
        return [at_least, _below(_incremented(numbers[:2]))]
    if is_exact:
        return [_Bound(_COMPARE[sign], version)]
    following = _incremented(numbers)
    partial_bounds = {
        "": [at_least, _below(following)],
        ">=": [at_least],
        ">": [_Bound(operator.ge, _version(following))],
        "<": [_below(numbers)],
        "<=": [_below(following)],
    }
    return partial_bounds[sign]


def _parse_term(word: str) -> list[_Bound] | None:
    """Return the bounds of one term of a range, or None if it is not valid."""
    term = _TERM.fullmatch(word)
    if not term:
        return None
    parts = term["numbers"].split(".")
    numbers = [int(part) for part in takewhile(str.isdigit, parts)]
    has_number_after_wildcard = any(part.isdigit() for part in parts[len(numbers) :])
    if has_number_after_wildcard or (term["prerelease"] and len(parts) < 3):
        return None
    bounds = _bounds(term["sign"], numbers, term["prerelease"] or "")
    return [bound for bound in bounds if bound != _Bound(operator.ge, _version([0]))]  # npm reads >=0.0.0 as *


def _parse_range(request: str) -> list[list[_Bound]] | None:
    """Return the bounds of each alternative between `||`, or None if we do not understand the range."""
    if len(request) >= _MAX_RANGE_LENGTH:
        return None
    alternatives = []
    for alternative in request.split("||"):
        text = " ".join(alternative.split())
        text = re.sub(r"^(\S+) - (\S+)$", r">=\1 <=\2", text)
        bounds: list[_Bound] = []
        for word in re.sub(r"(?<=[<>=~^]) ", "", text).split():
            term_bounds = _parse_term(word)
            if term_bounds is None:
                return None
            bounds += term_bounds
        alternatives.append(bounds)
    # If one alternative is `*`, npm drops the others. Then no pre-release matches.
    return alternatives if all(alternatives) else [[]]


def _satisfies(version: _Version, bounds: list[_Bound]) -> bool:
    """Return whether a version is within all bounds. For 2.0.0-rc.1, a bound must also be a pre-release of 2.0.0."""
    if not all(bound.compare(version, bound.version) for bound in bounds):
        return False
    named_prereleases = [bound.version.numbers for bound in bounds if not bound.version.is_stable]
    return version.is_stable or version.numbers in named_prereleases


def _allows(alternatives: list[list[_Bound]], version: _Version) -> bool:
    return any(_satisfies(version, bounds) for bounds in alternatives)


def range_excludes(request: str, version: str) -> bool:
    """Return whether `version` is outside the range `request`. Return False if we cannot read one of them."""
    alternatives = _parse_range(request)
    if alternatives is None or not re.fullmatch(_EXACT_VERSION, version, re.ASCII):
        return False
    return not _allows(alternatives, _parse_version(version))


def _published_versions(alternatives: list[list[_Bound]]) -> dict[_Version, str]:
    """Return the versions that npm can choose from, each with the name by which to look up its release.

    We do not know every version of 1.1.x and of the successor. So we assume that those which the range names exist.
    """
    assumed = [_version([3]), _version([3, 999])]
    for bounds in alternatives:
        for bound in bounds:
            major, minor, _ = bound.version.numbers
            if major > 2 or (major, minor) == (1, 1):
                assumed.append(bound.version)
    versions = {version: f"{version.numbers[0]}.{version.numbers[1]}" for version in assumed}
    versions.update({_parse_version(name): name for name in RELEASES})
    return versions


def choose_release(request: str) -> ReleaseChoice:
    """Return what npm would install: `latest` if the range allows it, or else the highest version that it allows."""
    request = request.strip().removeprefix("npm:").removeprefix("hedera-harness@")
    if request in NPM_TAGS:
        return ReleaseChoice(NPM_TAGS[request], follows_latest_tag=request == "latest")
    if request in RELEASES:
        return ReleaseChoice(RELEASES[request])
    alternatives = _parse_range(request)
    if alternatives is None:
        return ReleaseChoice()
    versions = _published_versions(alternatives)
    allowed = [versions[version] for version in sorted(versions) if _allows(alternatives, version)]
    highest = release_of(allowed[-1]) if allowed else None
    if highest and NPM_TAGS["latest"].version in allowed:
        return ReleaseChoice(NPM_TAGS["latest"], follows_latest_tag=not highest.has_recipes)
    return ReleaseChoice(highest, nothing=not highest)
