"""The rule about the "Already built" section, in which a PRD repeats the PRDs before it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..parsing.escaping import format_code
from ..parsing.markdown import Block
from ..parsing.nodes import Position
from ..recipe.journeys import sections
from ..recipe.prd import Prd
from ..recipe.spec_keys import PRD
from ..rule_api.context import CheckContext
from ..rule_api.hits import WARNING, Hit, Hits
from ..rule_api.registry import Sample, rule
from ..rule_api.sample_builders import TWO_PRDS, spec

_HEADING = "already built"
_SOURCE_ITEM = r"From `([^`]+)`:"
_MARKUP = r"""(?sx)
      <!--.*?-->        # a comment
    | ^\d+[.)]\s        # a number, which Markdown takes for a list marker in the copy
    | [\\*_`]           # marks that a formatter may change
"""
_MAX_COMPARED_WORDS = 300  # comparing takes quadratic time


def _words(text: str) -> tuple[str, ...]:
    """Return the words, numbers and signs of a text, without its markup."""
    return tuple(re.findall(r"\d+(?:[.,]\d+)*|[A-Za-z]+|\S", re.sub(_MARKUP, "", text)))


def _section(prd: Prd) -> list[Block]:
    """Return the blocks under "Already built"."""
    found = sections(prd.markdown.blocks)
    return [block for heading, body in found if heading.text.casefold() == _HEADING for block in body]


def _copies(prd: Prd) -> Iterator[tuple[str, Block]]:
    """Yield each item that is listed under "From `PATH`:", with that path."""
    source = ""
    for block in _section(prd):
        if block.kind == "item" and block.level > 1:
            if source:
                yield source, block
        else:
            named = re.fullmatch(_SOURCE_ITEM, block.text)
            source = named[1] if named else ""


def _originals(prd: Prd) -> dict[tuple[str, ...], int]:
    """Return the words of each text that a later PRD may copy, with its line."""
    left_out = set(_section(prd))
    texts = [(block.text, block.line) for block in prd.markdown.blocks if block not in left_out]
    texts += [(journey.text, journey.place.line) for journey in prd.journeys]
    return {_words(text): line for text, line in texts}


def _is_part_of(copy: tuple[str, ...], original: tuple[str, ...]) -> bool:
    return f" {' '.join(copy)} " in f" {' '.join(original)} "


def _numbers(words: Iterable[str]) -> list[str]:
    return [word for word in words if word[0].isdigit()]


def _stale_hit(prd: Prd, block: Block, source: str, uncopied: dict[tuple[str, ...], int], has_brief: bool) -> Hit:
    """Return the hit for a copy that its source does not have. `uncopied` are the source's texts without a copy."""
    place, copy = Position(prd.path, block.line), _words(block.text)
    lines = {words[:_MAX_COMPARED_WORDS]: line for words, line in uncopied.items()}
    from difflib import get_close_matches  # only a stale copy needs it

    similar = get_close_matches(copy[:_MAX_COMPARED_WORDS], lines, n=1, cutoff=0.5)
    longer = [line for words, line in uncopied.items() if _is_part_of(copy, words)]
    if longer:
        message = f"{source}:{longer[0]} says more than this copy of it"
        return Hit(place, message, "copy the rest, if this increment needs it", guess=True)
    if similar:
        message = f"this copy differs from {source}:{lines[tuple(similar[0])]}, and the generator sees only the copy"
        if not has_brief:
            return Hit(place, message, "give both places the text that is right")
        same_numbers = _numbers(similar[0]) == _numbers(copy[:_MAX_COMPARED_WORDS])
        return Hit(place, message, "put the right text in the brief, and run `harness-spec update`", guess=same_numbers)
    message = f"this is listed as coming from {format_code(source)}, which does not say it"
    return Hit(place, message, "correct or remove it, or move it out of that list", guess=True)


def _sample_copying(words: str) -> Sample:
    return {
        **spec(TWO_PRDS),
        ".harness/next.md": (
            f"## Already built\n\n- From `{PRD}`:\n  - **See tips.** On `/tips` a visitor sees {words}.\n\n"
            "## Journeys\n\n1. **See totals.** On `/totals` a visitor sees the sum.\n"
        ),
    }


@rule(
    "already-built-stale",
    WARNING,
    "PRD",
    bad=_sample_copying("the oldest tips"),
    good=_sample_copying("the latest tips"),
)
def already_built_stale(context: CheckContext) -> Hits:
    """A line under "Already built" differs from the earlier PRD that it was copied from.

    The generator sees only the current PRD. If you changed a price in the first PRD and not in its copy, the next
    increment is built for the old price. A line that has no similar text in the earlier PRD, or that only leaves
    something out, is a note, because you may have written it that way on purpose. With a kept brief, hand edits are
    expected, so a difference is a warning only if a number differs.
    """
    prds = {prd.path: prd for prd in context.recipe.prds}
    originals: dict[str, dict[tuple[str, ...], int]] = {}
    for prd in prds.values():
        copies = [(source, block, _words(block.text)) for source, block in _copies(prd) if source in prds]
        copied = {words for _, _, words in copies}
        for source, block, words in copies:
            if source not in originals:
                originals[source] = _originals(prds[source])
            if words not in originals[source]:
                uncopied = {text: line for text, line in originals[source].items() if text not in copied}
                yield _stale_hit(prd, block, source, uncopied, bool(context.facts.briefs))
