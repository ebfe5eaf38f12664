"""What the generator is given to read: PRDs and prompt overrides."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import code, format_list
from ..parsing.markdown import Block, Markdown
from ..parsing.nodes import Node, Position
from ..recipe.init_skeleton import INIT_VALUES
from ..recipe.journeys import words
from ..recipe.spec_keys import PROMPT_VARIABLE, PROMPTS
from ..recipe.typo_suggestions import nearest
from ..releases.known_releases import RENAMED_PROMPT_VARIABLES
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, prd, spec

_PROMPT_NAMES = ("generator", "generator-continue", "repair-preamble", "repair-runtime", "repair-broad", "validator")
_UNFILLED = r"REPLACE_ME|^[ \t>*#-]*(?:TODO|TBD|FIXME)(?:[:.]|[ \t*]*$)"
_UNWRITTEN = r"\(edit me\)"  # in the title that `init` writes
_LIKE_A_TEMPLATE = r"(?:\A|(?:^|\. )(?=[^.]{0,80}\byour?\b))Replace this (?:section|paragraph|text) with\b"
_UNSPACED = "\u3040-\u9fff"
_RUN = 7  # words that make a sentence distinctive enough to have been pasted


@rule("empty-prd", ERROR, "PRD?", bad=prd("# Tip jar"), good=prd(JOURNEY), traits=Trait.ANY_HARNESS)
def empty_prd(context: CheckContext) -> Hits:
    """A PRD is empty, or has only headings.

    It is all that the generator is told of the feature: `description` is in no prompt.
    """
    for each in context.recipe.prds:
        if not each.markdown.problem and all(block.kind == "heading" for block in each.markdown.blocks):
            yield Hit(
                Position(each.path),
                "the PRD has no text, so the generator gets no brief",
                "write its goal and journeys",
            )


def _is_among_items(markdown: Markdown, block: Block) -> bool:
    neighbours = (other for other in markdown.blocks if abs(other.line - block.line) == 1)
    return block.kind == "item" and any(other.kind == "item" for other in neighbours)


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

    That is `REPLACE_ME`, a line or value that is only a TODO, or what `init` wrote. The agents take it for the real
    request. Comments and code fences are not searched. A sentence that only reads like a template is a guess.
    """
    recipe = context.recipe
    unfilled, in_prd = re.compile(_UNFILLED, re.M), re.compile(f"{_UNFILLED}|{_UNWRITTEN}|{_LIKE_A_TEMPLATE}", re.M)
    for each in recipe.prds:
        for block in each.markdown.blocks:
            if block.kind != "code" and (found := in_prd.search(block.text)):
                place = Position(each.path, block.line + block.text.count("\n", 0, found.start()))
                words_left = code(found[0].strip(".#*-> "))
                message = f"the PRD still has the placeholder {words_left}, so the generator gets no real brief"
                alone = re.fullmatch(r"\W*\w+\W*", block.text[found.start() :].partition("\n")[0])
                is_label = block.kind == "heading" or _is_among_items(each.markdown, block)  # as on a task board
                certain = bool((alone and not is_label) or re.search(f"REPLACE_ME|{_UNWRITTEN}", found[0]))
                yield Hit(
                    place,
                    message,
                    "write what you want built",
                    guess=not certain,
                    cause="init" if "(" in found[0] else each.path,
                )
                if "edit me" in found[0]:
                    break
    for name, text in INIT_VALUES.items():
        if recipe.spec.root[name].string.strip() == text:
            yield Hit(
                recipe.spec.root[name], f"`{name}` is still the placeholder from `init`", "write your own", cause="init"
            )
    for document, _, _ in recipe.keyed_files:
        if re.search("REPLACE_ME|TODO|TBD|FIXME", document.text.content):
            needles = {id(needle) for gate in recipe.gates for needle in gate.needles}
            needles.update(map(id, recipe.smoke.root["forbidden"]["visibleText"].items))
            marked = [
                n
                for n in document.root.walk()
                if unfilled.search(n.string) and ("REPLACE_ME" in n.string or id(n) not in needles)
            ]
            owners = {id(n): id(a) for a in document.root["assertions"].items for n in a.walk()}
            for node in {owners.get(id(node), id(node)): node for node in reversed(marked)}.values():
                yield Hit(node, "this is still a placeholder", "fill it in", cause=document.path)


def _tokens(text: str) -> list[str]:
    """Words, or single characters in scripts that have no spaces."""
    found: list[str] = []
    for word in words(text):
        found += re.findall(f"[{_UNSPACED}]|[^{_UNSPACED}]+", word) if not word.isascii() else [word]
    return found


def _runs(tokens: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[offset:] for offset in range(_RUN)))


def _pasted_steps(
    markdown: Markdown, sentences: list[tuple[Node, list[str], bool]], reported: set[int]
) -> Iterator[Hit]:
    lines: dict[tuple[str, ...], int] = {}
    for block in markdown.blocks:
        lines.update(dict.fromkeys(_runs(_tokens(block.text)), block.line))
    for assertion, tokens, whole in sentences:
        if all(run in lines for run in _runs(tokens)) and (line := lines[tuple(tokens[:_RUN])]) not in reported:
            reported.add(line)
            name = code(assertion["id"].value)
            message = f"the PRD repeats the verification steps of {name}, so the generator can build to the test"
            yield Hit(
                Position(markdown.path, line),
                message,
                "state the outcome here, and keep the steps in the checklist",
                guess=not whole,
            )


def _step_sentences(context: CheckContext) -> list[tuple[Node, list[str], bool]]:
    """Each assertion's steps, whole (True) and by sentence, where long enough and more than its statement."""
    found = []
    for assertion in (each for checklist in context.recipe.checklists for each in checklist.assertions):
        statement = _tokens(assertion.node["statement"].string)
        sentences = [part for step in assertion.steps for part in re.split(r"[.!?]\s+|[\u3002\n]", step)]
        whole = [" ".join(assertion.steps), *assertion.steps]
        for text in dict.fromkeys([*whole, *sentences]):
            tokens = _tokens(text)
            least = 2 * _RUN if not text.isascii() and re.search(f"[{_UNSPACED}]", text) else _RUN
            if len(tokens) >= least and tokens != statement:
                found.append((assertion.node, tokens, text in whole))
    return found


@rule(
    "blind-leak",
    WARNING,
    "PRD checklist?",
    bad=spec(EVALUATE_ON) | prd(f"{JOURNEY}\nE1 must pass."),
    good=spec(EVALUATE_ON) | prd(f"{JOURNEY}\nE2E tests are welcome."),
)
def blind_leak(context: CheckContext) -> Hits:
    """A PRD gives away the checklist.

    Assertion ids, `howToVerify`, its steps and severities stay out of the PRD, so that the generator builds the
    feature and not the test. An id counts only when a checklist of this recipe has it. A severity inside a
    sentence, or one sentence of longer steps, is a guess.
    """
    ids = {each.id for checklist in context.recipe.checklists for each in checklist.assertions}
    labels = r"howToVerify|executableWithTestSigner|(?i:severity\W{1,6}(?:critical|major|minor)\b)"
    if ids:
        labels += r"|(?i:[(\[](?:critical|major|minor)[)\]])"
    signs = re.compile(rf"({labels})|(?<![A-Za-z0-9_/.#-])[A-Za-z]{{1,8}}-?\d+(?![A-Za-z0-9_]|\.\w)")
    sentences = _step_sentences(context)
    for each in context.recipe.prds:
        text = each.markdown.text
        leaks: dict[int, list[re.Match[str]]] = {}
        for found in signs.finditer(text.content):
            if found[1] or found[0] in ids:
                leaks.setdefault(text.place(found.start()).line, []).append(found)
        lines = text.content.split("\n")
        for number, line in leaks.items():
            names = format_list(found[0] for found in line)
            message = f"the PRD names {names} from the checklist, so the generator can build to the test"
            # A severity inside a sentence may rank something in the feature itself.
            is_field = re.fullmatch(r"(?i)\W*severity\W+\w+\W*", "".join(lines[number - 1 : number]))
            guess = not is_field and not any(
                found[0] in (*ids, "howToVerify", "executableWithTestSigner") for found in line
            )
            remedy = "state the outcome here, and keep the rest in the checklist"
            yield Hit(text.place(line[0].start()), message, remedy, guess=guess, cause=each.path)
        if sentences:
            yield from _pasted_steps(each.markdown, sentences, set(leaks))


@rule(
    "prompt-override",
    WARNING,
    bad=spec("agent: claude") | {f"{PROMPTS}/repair-semantic.md": "Fix it."},
    good=spec("agent: claude") | {f"{PROMPTS}/repair-eval.md": "Fix it: {{eval}}"},
)
def prompt_override(context: CheckContext) -> Hits:
    """A file in `.harness/prompts/` has a name or a variable that the harness does not know.

    An unknown name is ignored. In schema 3 a variable such as `{{contract}}` renders empty and leaves the agent without
    its checklist, which is an error.
    """
    current = not context.release.older_keys
    names = (*_PROMPT_NAMES, context.release.repair_prompt)
    for text in context.recipe.prompt_overrides:
        name = text.path[len(PROMPTS) + 1 : -len(".md")]
        if name not in names:
            near = nearest(name, names)
            meant = names[-1] if name.startswith("repair-") and not near else near and near.name
            remedy = f"did you mean `{meant}.md`?" if meant else f"the names that it reads are {format_list(names, 7)}"
            yield Hit(
                Position(text.path), "the harness ignores a prompt of this name", remedy, WARNING if meant else NOTE
            )
        for old in re.finditer(PROMPT_VARIABLE, text.content) if current and name in names else ():
            if new := RENAMED_PROMPT_VARIABLES.get(old[2]):
                message = f"`{{{{{old[2]}}}}}` renders empty in schema 3, so the agent is not given the checklist"
                remedy, graded = f"write `{{{{{new}}}}}`, or run `harness-spec migrate`", name == "validator"
                traits = Trait.SKIPS_GRADING if graded else Trait.NONE
                yield Hit(text.place(old.start()), message, remedy, ERROR, cause="variables", traits=traits)
