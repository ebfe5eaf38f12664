"""Rules for projects of hedera-harness 3.x, which has `harness.yaml` and specs in place of a recipe."""

from __future__ import annotations

from collections.abc import Sequence

from ..parsing.escaping import command_outline, format_code
from ..parsing.nodes import Position
from ..project.commands.known_programs import ENDLESS_PURPOSES, purpose
from ..project.commands.resolution import Program
from ..recipe.spec_keys import SPEC
from ..recipe.successor_claims import claims_of
from ..releases.known_releases import SPECS_FOLDER, SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import package, pinned, successor

_ONLY_3X = Trait.SUCCESSOR_ONLY
_VALID = successor()
_MAX_CLAIMS = 40


@rule("successor-project", NOTE, "", bad={SUCCESSOR_FILE: "install: yarn"}, good=_VALID, traits=Trait.ANY_HARNESS)
def successor_project(context: CheckContext) -> Hits:
    """The project has both a recipe and the files of hedera-harness 3.x.

    Only 3.x reads `harness.yaml` and `specs/*.md`. Its version number is not related to `schemaVersion: 3`. The harness
    version that the project pins decides which files `check` reads.
    """
    if context.kind(SPEC) and context.kind(SUCCESSOR_FILE):
        other = SUCCESSOR_FILE if context.release.has_recipes else SPEC
        message = f"hedera-harness 3.x reads only {SUCCESSOR_FILE} and {SPECS_FOLDER}/, and 1.x and 2.x only {SPEC}"
        yield Hit(Position(other), message, f"to check this file too, run `harness-spec check {other}`")


@rule("successor-not-pinned", ERROR, bad=_VALID | pinned("1.2.2"), good=_VALID, traits=_ONLY_3X | Trait.ABOUT_PIN)
def successor_not_pinned(context: CheckContext) -> Hits:
    """The project has only the files of 3.x, but pins an older harness.

    That harness looks for a recipe, and finds nothing to run.
    """
    harness = context.versions.harness
    if (
        harness.release
        and harness.release.has_recipes
        and not harness.choice.follows_latest_tag
        and not context.kind(SPEC)
    ):
        message = f"the project has hedera-harness {format_code(harness.version)}, which does not read {SUCCESSOR_FILE}"
        yield Hit(harness.node or context.recipe.spec.root, message, "pin an exact 3.x version, or remove the pin")


@rule("no-spec", NOTE, bad=_VALID | {"specs/tips.md": None}, good=_VALID, traits=_ONLY_3X)
def no_spec(context: CheckContext) -> Hits:
    """A 3.x project has no spec in `specs/`.

    A run needs a spec, which you name with `--spec`. If you keep it in another folder, `check` did not read it.
    """
    if not context.recipe.prds:
        yield Hit(
            context.recipe.spec.root,
            f"there is no spec in {SPECS_FOLDER}/ to check",
            "write a brief, then run `harness-spec new BRIEF`",
        )


@rule("no-agent-skills", NOTE, bad=_VALID | {".claude/skills/hts/SKILL.md": None}, good=_VALID, traits=_ONLY_3X)
def no_agent_skills(context: CheckContext) -> Hits:
    """A 3.x project has no `.claude/skills/`.

    The agent then has no Hedera skills. 3.x does not download skills, and does not load your plugins.
    """
    if not context.kind(".claude/skills"):
        message = "there is no .claude/skills/, so the agent will have no Hedera skills"
        yield Hit(context.recipe.spec.root, message, "copy the skills that the feature needs there, and commit them")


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
    endless = [program for program in programs if purpose(program) in ENDLESS_PURPOSES]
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
    """`serve` starts another program as well as the app.

    The harness uses the first local address that is printed, even that of a blockchain node or an API. Any answer from
    that address counts as ready.
    """
    for command, resolution in context.commands:
        if command.role == "server" and (others := _programs_beside_the_app(resolution.programs)):
            other = format_code(command_outline(" ".join(others[0].words)))
            message = f"this also starts {other}, and the harness may use its address as the app's"
            yield Hit(command.node, message, "start only the app here, or send the other program's output to a file")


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

    3.x skips `install` if the root package.json and the lockfile have not changed. So a package that the agent adds
    only to a workspace is never installed.
    """
    if not context.project.workspaces:
        return
    for spec in context.recipe.prds:
        if "install" not in spec.folded:
            message = "`install` is skipped when only a workspace's package.json changes"
            remedy = f"tell the agent to run `{context.project.manager} install` after adding a package"
            yield Hit(Position(spec.path), message, remedy, cause="workspaces")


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

    The harness stops generation after 60 minutes, and that ends the run. The limit of 40 is only an estimate.
    """
    for spec in context.recipe.prds:
        if (count := len(claims_of(spec))) > _MAX_CLAIMS:
            message = f"{count} claims may be too much for 60 minutes of generation"
            yield Hit(Position(spec.path), message, "split the spec, and run one part after the other")
