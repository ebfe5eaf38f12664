"""Rules for projects of hedera-harness 3.x, which has `harness.yaml` and specs in place of a recipe."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ..parsing.escaping import code, outline
from ..parsing.nodes import Position
from ..project.commands.known_programs import ENDLESS, purpose
from ..project.commands.resolution import Program
from ..recipe.spec_keys import SPEC
from ..recipe.successor_claims import claims_of
from ..releases.known_releases import SPECS, SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import package, pinned, successor

_ONLY_3X = Trait.SUCCESSOR_ONLY
_VALID = successor()
_MAX_CLAIMS = 40
_ELEMENT = r"(?<![\w&])#[A-Za-z][\w-]*|\bid\b|data-testid"
_UNIT = r"(?i)hbar|tinybar|weibar|usd|[$%\u210f]|tokens?\b|units?\b|(?-i:\b[A-Z]{3,6}\b)"


@rule("successor-project", NOTE, "", bad={SUCCESSOR_FILE: "install: yarn"}, good=_VALID, traits=Trait.ANY_HARNESS)
def successor_project(context: CheckContext) -> Hits:
    """The project has both a recipe and the files of hedera-harness 3.x.

    3.x reads `harness.yaml` and `specs/*.md`, and nothing before it does. Its version number has nothing to do with
    `schemaVersion: 3`. The pin decides which of the two is checked.
    """
    if context.kind(SPEC) and context.kind(SUCCESSOR_FILE):
        other = SUCCESSOR_FILE if context.release.has_recipes else SPEC
        message = f"hedera-harness 3.x reads only {SUCCESSOR_FILE} and {SPECS}/, and 1.x and 2.x only {SPEC}"
        yield Hit(Position(other), message, f"this one was not checked: run `harness-spec check {other}`")


@rule("successor-not-pinned", ERROR, bad=_VALID | pinned("1.2.2"), good=_VALID, traits=_ONLY_3X | Trait.ABOUT_PIN)
def successor_not_pinned(context: CheckContext) -> Hits:
    """The project has only the files of 3.x, but pins a harness that reads recipes.

    That harness finds nothing to run.
    """
    harness = context.versions.harness
    if harness.release and harness.release.has_recipes and not harness.choice.floats and not context.kind(SPEC):
        message = f"the project has hedera-harness {code(harness.version)}, which does not read {SUCCESSOR_FILE}"
        yield Hit(harness.node or context.recipe.spec.root, message, "move the pin to an exact 3.x version, or drop it")


@rule("no-spec", NOTE, bad=_VALID | {"specs/tips.md": None}, good=_VALID, traits=_ONLY_3X)
def no_spec(context: CheckContext) -> Hits:
    """A 3.x project has no spec in `specs/`.

    A run needs one, given with `--spec`. One that is kept elsewhere was not checked.
    """
    if not context.recipe.prds:
        yield Hit(
            context.recipe.spec.root, f"there is no spec in {SPECS}/ to check", "write one with `harness-spec new`"
        )


@rule("no-agent-skills", NOTE, bad=_VALID | {".claude/skills/hts/SKILL.md": None}, good=_VALID, traits=_ONLY_3X)
def no_agent_skills(context: CheckContext) -> Hits:
    """A 3.x project has no `.claude/skills/`.

    The agent then has no Hedera skills: 3.x fetches none, and loads no plugin of yours.
    """
    if not context.kind(".claude/skills"):
        message = "there is no .claude/skills/, so the agent will have no Hedera skills"
        yield Hit(context.recipe.spec.root, message, "copy the ones that the feature needs there, and commit them")


def _sample_serving(line: str) -> dict[str, str | None]:
    return successor(commands=f"install: yarn install\nbuild: yarn build\nserve: {line}")


def _programs_beside_the_app(programs: Sequence[Program]) -> list[Program]:
    """Return the programs of a `serve` command that are probably not the app."""
    nodes = [program for program in programs if program.words[0] == "anvil" or program.words[:2] == ("hardhat", "node")]
    if nodes:
        return nodes
    helpers = [program for program in programs if program.bounded and purpose(program) not in ("dev", "serve")]
    if helpers and len(programs) > 1:
        return helpers
    launchers = [program for program in programs if program.words[0] == "concurrently"]
    endless = [program for program in programs if purpose(program) in ENDLESS]
    return launchers or endless[1:]


@rule(
    "serve-starts-more",
    NOTE,
    bad=_sample_serving("npx hardhat node & yarn dev"),
    good=_VALID,
    traits=_ONLY_3X,
    guess=True,
)
def serve_starts_more(context: CheckContext) -> Hits:
    """`serve` starts something beside the app.

    The first local address that is printed wins, even a node's or an API's, and any answer from it counts as ready.
    """
    for command, resolution in context.commands:
        if command.role == "server" and (others := _programs_beside_the_app(resolution.programs)):
            other = code(outline(" ".join(others[0].words)))
            message = f"this also starts {other}, whose address may be taken for the app's"
            yield Hit(command.node, message, "start only the app here, or send the other's output to a file")


_MONOREPO = package('"workspaces": ["web"], "devDependencies": {}') | {"web/package.json": "{}"}


@rule(
    "workspace-install-skipped",
    NOTE,
    "PRD",
    bad=_VALID | _MONOREPO,
    good=successor("\nRun `yarn install` after adding a package.") | _MONOREPO,
    traits=_ONLY_3X,
    guess=True,
)
def workspace_install_skipped(context: CheckContext) -> Hits:
    """A spec for a project with workspaces does not tell the agent to install.

    3.x skips `install` while the root's manifest and lockfile are unchanged, so a package that is added to a workspace
    alone is never installed.
    """
    if not context.project.workspaces:
        return
    for spec in context.recipe.prds:
        if "install" not in spec.folded:
            message = "`install` is skipped when only a workspace's package.json changes"
            remedy = f"tell the agent to run `{context.project.manager} install` after adding a package"
            yield Hit(Position(spec.path), message, remedy, cause="workspaces")


def _claims(context: CheckContext, sign: str, unless: str = "(?!)") -> Iterator[tuple[Position, str]]:
    """Where a claim has `sign`, and the words that show it. What it quotes is the app's own text."""
    for spec in context.recipe.prds:
        for claim in claims_of(spec):
            found = re.search(sign, re.sub('"[^"]*"|\u201c[^\u201d]*\u201d', '""', claim.text[:2000]))
            if found and not re.search(unless, claim.text[:2000]):
                yield Position(spec.path, claim.line), code(found[0].strip())


@rule("claim-unjudgeable", NOTE, "PRD", bad=successor("- The list works."), good=_VALID, traits=_ONLY_3X, guess=True)
def claim_unjudgeable(context: CheckContext) -> Hits:
    """A claim is about the code, or is vague.

    The judge has the spec and the running app, not the code. Such a claim passes emptily or fails a correct app.
    """
    about_code = r"\buse[A-Z]\w+|\w\.(?:[jt]sx?|sol)\b|@[\w-]+/[\w-]+|(?i:\b(?:hook|library|component)\b)"
    for at, words in _claims(context, about_code):
        yield Hit(at, f"{words} is about the code, which the judge cannot see", "move it under `Notes for the builder`")
    for at, words in _claims(context, r"(?i)\b(?:works?|properly|correctly|nicely|as expected|looks good)\b"):
        yield Hit(at, f"{words} is nothing that the judge can check", "say what the page shows")


@rule(
    "claim-without-id",
    NOTE,
    "PRD",
    bad=successor("- `/tips` shows the count."),
    good=_VALID,
    traits=_ONLY_3X,
    guess=True,
)
def claim_without_id(context: CheckContext) -> Hits:
    """A claim about a displayed value names no element id.

    No check is derived from it, and it is left to the judge's opinion.
    """
    for at, _ in _claims(context, r"(?i)\b(?:shows?|shown|displays?|displayed|reads|lists)\b", unless=_ELEMENT):
        yield Hit(at, "this value has no element id, so no check is derived for it", "name one, such as `#total`")


@rule(
    "claim-not-derivable",
    NOTE,
    "PRD",
    bad=successor("- `#send` is disabled."),
    good=_VALID,
    traits=_ONLY_3X,
    guess=True,
)
def claim_not_derivable(context: CheckContext) -> Hits:
    """A claim is negative or conditional, compares before and after, or is about a state or something the run creates.

    No check is derived from it, or a wrong one.
    """
    signs = (
        r"(?i)\b(?:not|never|no longer|cannot|if|unless|when|after|before|increases?|decreases?|disabled|newly)\b|n't\b"
    )
    for at, words in _claims(context, signs):
        remedy = "state what a named element shows, or read the derived checks first with `--review`"
        yield Hit(at, f"with {words}, this claim gets no check or a wrong one", remedy)


@rule(
    "claim-misread",
    NOTE,
    "PRD",
    bad=successor("- `#total` shows a balance of 20."),
    good=successor("- `#total` shows a balance of 20 HBAR."),
    traits=_ONLY_3X,
    guess=True,
)
def claim_misread(context: CheckContext) -> Hits:
    """A bullet holds two claims, a pattern with `(?i)`, or an amount with no unit.

    The derived check then tests something else. Patterns are JavaScript's, and the mirror node counts in tinybars.
    """
    verb = r"(?:shows?|displays?|has|lists|reads|contains|returns|answers|is)\b"
    for at, _ in _claims(context, rf"[\w`\"][.;] +[A-Z`]|\b{verb}.*,? and (?:also |it |`[^`]*` |the \w+ )?{verb}"):
        yield Hit(at, "this bullet seems to hold two claims", "give each its own")
    for spec in context.recipe.prds:
        for found in re.finditer(r"\(\?i\)", spec.markdown.text.content):
            at = spec.markdown.text.place(found.start())
            yield Hit(at, "JavaScript has no `(?i)`, so the check will not compile", "write `[Aa]` for each letter")
    for at, words in _claims(context, r"(?i)(?<![\w/#-])(?:balance|amount|price|fee|cost)s?\b", unless=_UNIT):
        yield Hit(at, f"{words} has no unit here, and the mirror node gives tinybars", "name the unit")


@rule("spec-incomplete", NOTE, "PRD", bad=successor(closing=""), good=_VALID, traits=_ONLY_3X, guess=True)
def spec_incomplete(context: CheckContext) -> Hits:
    """A spec lacks a loading state, a failure state or an out-of-scope section, or still holds a wizard's guess.

    What it leaves open gets built as the agent sees fit, and judged.
    """
    for spec in context.recipe.prds:
        has = {
            "loading state": re.search("load|読み込み", spec.folded),
            "failure state": re.search("fail|error|失敗|エラー", spec.folded),
            "out-of-scope section": spec.excluded,
        }
        if lacking := [name for name, present in has.items() if not present]:
            yield Hit(
                Position(spec.path), f"this spec seems to have no {', and no '.join(lacking)}", "add what is missing"
            )
        for found in re.finditer(
            r"(?i)[(\[*_]\s?(?:guess|assum)\w*|\b(?:guess|assumption|assumed):", spec.markdown.text.content
        ):
            yield Hit(spec.markdown.text.place(found.start()), "this reads like a guess left in", "settle it")


@rule(
    "spec-too-big",
    NOTE,
    "PRD",
    bad=successor("- `#a` has text.\n" * _MAX_CLAIMS),
    good=_VALID,
    traits=_ONLY_3X,
    guess=True,
)
def spec_too_big(context: CheckContext) -> Hits:
    """A spec has more than 40 claims.

    Generation is stopped after 60 minutes, and the run ends there. The number is a rule of thumb.
    """
    for spec in context.recipe.prds:
        if (count := len(claims_of(spec))) > _MAX_CLAIMS:
            message = f"{count} claims may be too much for 60 minutes of generation"
            yield Hit(Position(spec.path), message, "split the spec, and run one part after the other")


@rule(
    "spec-needs-env-file",
    NOTE,
    "PRD",
    bad=successor("\nPut the id in `.env`."),
    good=_VALID,
    traits=_ONLY_3X,
    guess=True,
)
def spec_needs_env_file(context: CheckContext) -> Hits:
    """A spec asks for an `.env` file.

    The agent may not write one.
    """
    for spec in context.recipe.prds:
        if found := re.search(r"(?<![\w.])\.env(?:\.local)?(?![\w-]|\.\w)", spec.text):
            message = f"the feature seems to need {code(found[0])}, which the agent may not write"
            yield Hit(
                spec.place_of(found[0]), message, "give each setting a default in the code, or export it yourself"
            )
