"""Rules about the text that the generator reads: PRDs and prompt overrides."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import format_code, format_list
from ..parsing.markdown import Block, Markdown
from ..parsing.nodes import Document, Node, Position
from ..recipe.checklist import Assertion
from ..recipe.init_skeleton import INIT_VALUES
from ..recipe.journeys import normalized_words
from ..recipe.model import Recipe
from ..recipe.spec_keys import PROMPT_VARIABLE, PROMPTS_FOLDER
from ..recipe.typo_suggestions import closest_name
from ..releases.known_releases import RENAMED_PROMPT_VARIABLES
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, prd, spec

_PROMPT_NAMES = ("generator", "generator-continue", "repair-preamble", "repair-runtime", "repair-broad", "validator")
_UNFILLED = re.compile(
    r"""
    REPLACE_ME
    | ^[ \t>*#-]* (?:TODO|TBD|FIXME) (?:[:.]|[ \t*]*$)    # a line that starts with a TODO label
    """,
    re.MULTILINE | re.VERBOSE,
)
_PRD_PLACEHOLDER = re.compile(
    _UNFILLED.pattern
    + r"""
    | (?P<from_init> \(edit[ ]me\) )                      # in the title that `init` writes
    | (?: \A | (?:^|\.[ ]) (?=[^.]{0,80}\byour?\b) )      # a first sentence, or one that speaks to the author
      Replace[ ]this[ ](?:section|paragraph|text)[ ]with\b
    """,
    re.MULTILINE | re.VERBOSE,
)
_LEAK_COST = "so the generator can build only what passes the test"
_CHECKLIST_KEYS = ("howToVerify", "executableWithTestSigner")
_SEVERITY_FIELD = r"(?i:severity\W{1,6}(?:critical|major|minor)\b)"
_SEVERITY_IN_BRACKETS = r"(?i:[(\[](?:critical|major|minor)[)\]])"
_POSSIBLE_ID = r"(?<![A-Za-z0-9_/.#-])[A-Za-z]{1,8}-?\d+(?![A-Za-z0-9_]|\.\w)"
_UNSPACED = "\u3040-\u9fff"  # Japanese and Chinese characters, which have no spaces between words
_PHRASE_LENGTH = 7  # This many equal words in a row show that a sentence was copied.


class _StepText(NamedTuple):
    """A piece of an assertion's `howToVerify` that a PRD must not repeat."""

    assertion: Node
    tokens: list[str]
    is_whole_step: bool


@rule("empty-prd", ERROR, "PRD?", bad=prd("# Tip jar"), good=prd(JOURNEY), traits=Trait.ANY_HARNESS)
def empty_prd(context: CheckContext) -> Hits:
    """A PRD is empty, or has only headings.

    The generator learns about the feature only from the PRD. The harness puts `description` in no prompt.
    """
    for prd_file in context.recipe.prds:
        if not prd_file.markdown.problem and all(block.kind == "heading" for block in prd_file.markdown.blocks):
            yield Hit(
                Position(prd_file.path),
                "the PRD has no text, so the generator does not know what to build",
                "write its goal and journeys",
            )


def _is_among_items(markdown: Markdown, block: Block) -> bool:
    neighbours = (other for other in markdown.blocks if abs(other.line - block.line) == 1)
    return block.kind == "item" and any(other.kind == "item" for other in neighbours)


def _placeholders_in_prd(markdown: Markdown) -> Iterator[Hit]:
    for block in markdown.blocks:
        match = _PRD_PLACEHOLDER.search(block.text)
        if block.kind == "code" or not match:
            continue
        place = Position(markdown.path, block.line + block.text.count("\n", 0, match.start()))
        marker = format_code(match[0].strip(".#*-> "))
        message = f"the PRD still has the placeholder {marker}, which the generator will read as your request"
        rest_of_line = block.text[match.start() :].partition("\n")[0]
        is_alone = re.fullmatch(r"\W*\w+\W*", rest_of_line)
        is_label = block.kind == "heading" or _is_among_items(markdown, block)  # as "TODO" is on a task board
        certain = match["from_init"] or match[0] == "REPLACE_ME" or (is_alone and not is_label)
        cause = "init" if match["from_init"] else markdown.path
        yield Hit(place, message, "write what you want built", guess=not certain, cause=cause)
        if match["from_init"]:
            return


def _placeholder_values(recipe: Recipe, document: Document) -> list[Node]:
    """Return the values that are placeholders, at most one for each assertion. A needle may search for a TODO."""
    if not re.search("REPLACE_ME|TODO|TBD|FIXME", document.text.content):
        return []
    needles = {id(needle) for gate in recipe.gates for needle in gate.needles}
    needles.update(map(id, recipe.smoke.root["forbidden"]["visibleText"].items))
    assertion_of = {
        id(node): id(assertion) for assertion in document.root["assertions"].items for node in assertion.walk()
    }
    first: dict[int, Node] = {}
    for node in reversed(list(document.root.walk())):
        if "REPLACE_ME" in node.string or (_UNFILLED.search(node.string) and id(node) not in needles):
            first[assertion_of.get(id(node), id(node))] = node
    return list(first.values())


@rule(
    "placeholder",
    WARNING,
    "PRD? checklist?",
    bad=prd("# Feature brief (edit me)\n\nDescribe it."),
    good=prd(JOURNEY),
    traits=Trait.ANY_HARNESS,
)
def placeholder(context: CheckContext) -> Hits:
    """Template text is still in the recipe.

    This rule finds `REPLACE_ME`, a line or value that is only a TODO, and the text that `init` wrote. The agents treat
    such text as your real request. Comments and code fences are not searched. A sentence that only sounds like a
    template is reported as a guess.
    """
    recipe = context.recipe
    for prd_file in recipe.prds:
        yield from _placeholders_in_prd(prd_file.markdown)
    for name, text in INIT_VALUES.items():
        node = recipe.spec.root[name]
        if node.string.strip() == text:
            yield Hit(
                node, f"`{name}` is still the placeholder from `init`", "replace it with your own text", cause="init"
            )
    for document, _, _ in recipe.validated_files:
        for node in _placeholder_values(recipe, document):
            yield Hit(node, "this is still a placeholder", "replace it with the real value", cause=document.path)


def _tokens(text: str) -> list[str]:
    """Split text into words, or into single characters in scripts that have no spaces."""
    found: list[str] = []
    for word in normalized_words(text):
        found += re.findall(f"[{_UNSPACED}]|[^{_UNSPACED}]+", word) if not word.isascii() else [word]
    return found


def _phrases(tokens: list[str]) -> list[tuple[str, ...]]:
    """Return every sequence of `_PHRASE_LENGTH` tokens in a row."""
    return [tuple(tokens[start : start + _PHRASE_LENGTH]) for start in range(len(tokens) - _PHRASE_LENGTH + 1)]


def _copied_steps(markdown: Markdown, steps: list[_StepText], reported_lines: set[int]) -> Iterator[Hit]:
    """Yield a hit for each line of a PRD that repeats a step and is not reported yet."""
    line_of_phrase: dict[tuple[str, ...], int] = {}
    for block in markdown.blocks:
        line_of_phrase.update(dict.fromkeys(_phrases(_tokens(block.text)), block.line))
    for step in steps:
        phrases = _phrases(step.tokens)
        if not all(phrase in line_of_phrase for phrase in phrases):
            continue
        line = line_of_phrase[phrases[0]]
        if line not in reported_lines:
            reported_lines.add(line)
            name = format_code(step.assertion["id"].value)
            message = f"the PRD repeats the verification steps of {name}, {_LEAK_COST}"
            remedy = "state the outcome here, and keep the steps in the checklist"
            yield Hit(Position(markdown.path, line), message, remedy, guess=not step.is_whole_step)


def _step_texts(assertion: Assertion) -> Iterator[_StepText]:
    """Yield an assertion's steps, whole and by sentence. Leave out short ones and those that equal its statement."""
    statement = _tokens(assertion.node["statement"].string)
    sentences = [part for step in assertion.steps for part in re.split(r"[.!?]\s+|[\u3002\n]", step)]
    whole_steps = [" ".join(assertion.steps), *assertion.steps]
    for text in dict.fromkeys([*whole_steps, *sentences]):
        tokens = _tokens(text)
        is_unspaced = not text.isascii() and re.search(f"[{_UNSPACED}]", text)
        min_length = 2 * _PHRASE_LENGTH if is_unspaced else _PHRASE_LENGTH
        if len(tokens) >= min_length and tokens != statement:
            yield _StepText(assertion.node, tokens, is_whole_step=text in whole_steps)


def _checklist_terms_by_line(markdown: Markdown, ids: set[str]) -> dict[int, list[re.Match[str]]]:
    """Find the assertion ids, checklist keys and severities in a PRD."""
    labels = [*_CHECKLIST_KEYS, _SEVERITY_FIELD]
    if ids:
        labels.append(_SEVERITY_IN_BRACKETS)
    terms: dict[int, list[re.Match[str]]] = {}
    for match in re.finditer(f"(?P<label>{'|'.join(labels)})|{_POSSIBLE_ID}", markdown.text.content):
        if match["label"] or match[0] in ids:
            terms.setdefault(markdown.text.place(match.start()).line, []).append(match)
    return terms


@rule(
    "blind-leak",
    WARNING,
    "PRD checklist?",
    bad=spec(EVALUATE_ON) | prd(f"{JOURNEY}\nE1 must pass."),
    good=spec(EVALUATE_ON) | prd(f"{JOURNEY}\nE2E tests are welcome."),
)
def blind_leak(context: CheckContext) -> Hits:
    """A PRD reveals part of the checklist.

    Keep assertion ids, `howToVerify`, its steps and severities out of the PRD. Otherwise the generator can build only
    what passes the test. An id counts only if a checklist of this recipe has it. A severity inside a sentence, or one
    sentence copied from a longer step, is reported as a guess.
    """
    assertions = [assertion for checklist in context.recipe.checklists for assertion in checklist.assertions]
    ids = {assertion.id for assertion in assertions}
    steps = [step for assertion in assertions for step in _step_texts(assertion)]
    for prd_file in context.recipe.prds:
        text = prd_file.markdown.text
        leaks = _checklist_terms_by_line(prd_file.markdown, ids)
        lines = dict(enumerate(text.content.split("\n"), start=1))
        for number, matches in leaks.items():
            terms = [match[0] for match in matches]
            message = f"the PRD names {format_list(terms)} from the checklist, {_LEAK_COST}"
            # A severity inside a sentence may rank something in the feature itself.
            is_severity_field = re.fullmatch(r"(?i)\W*severity\W+\w+\W*", lines.get(number, ""))
            certain = is_severity_field or any(term in ids or term in _CHECKLIST_KEYS for term in terms)
            remedy = "state the outcome here, and keep the rest in the checklist"
            yield Hit(text.place(matches[0].start()), message, remedy, guess=not certain, cause=prd_file.path)
        if steps:
            yield from _copied_steps(prd_file.markdown, steps, set(leaks))


def _unknown_prompt_hit(path: str, name: str, known_names: tuple[str, ...], repair_prompt: str) -> Hit:
    message = "the harness ignores a prompt of this name"
    if near := closest_name(name, known_names):
        return Hit(Position(path), message, f"did you mean `{near.name}.md`?", WARNING)
    if name.startswith("repair-"):
        return Hit(Position(path), message, f"did you mean `{repair_prompt}.md`?", WARNING)
    return Hit(Position(path), message, f"rename it to one of {format_list(known_names, 7)}", NOTE)


@rule(
    "prompt-override",
    WARNING,
    bad=spec("agent: claude") | {f"{PROMPTS_FOLDER}/repair-semantic.md": "Fix it."},
    good=spec("agent: claude") | {f"{PROMPTS_FOLDER}/repair-eval.md": "Fix it: {{eval}}"},
)
def prompt_override(context: CheckContext) -> Hits:
    """A file in `.harness/prompts/` has a name or a variable that the harness does not know.

    The harness ignores a file with an unknown name. In schema 3 it replaces an old variable such as `{{contract}}` with
    empty text. The agent then gets no checklist, so that case is an error.
    """
    known_names = (*_PROMPT_NAMES, context.release.repair_prompt)
    for text in context.recipe.prompt_overrides:
        name = text.path.removeprefix(f"{PROMPTS_FOLDER}/").removesuffix(".md")
        if name not in known_names:
            yield _unknown_prompt_hit(text.path, name, known_names, context.release.repair_prompt)
            continue
        if context.release.older_keys:
            continue
        for old in re.finditer(PROMPT_VARIABLE, text.content):
            if new := RENAMED_PROMPT_VARIABLES.get(old[2]):
                message = f"`{{{{{old[2]}}}}}` becomes empty text in schema 3, so the agent is not given the checklist"
                remedy = f"write `{{{{{new}}}}}`, or run `harness-spec migrate`"
                traits = Trait.SKIPS_GRADING if name == "validator" else Trait.NONE
                yield Hit(text.place(old.start()), message, remedy, ERROR, cause="variables", traits=traits)
