"""Rules about whether the project's version of hedera-harness can run the recipe."""

from __future__ import annotations

from ..parsing.escaping import format_code
from ..project.installed_harness import HARNESS_PACKAGE, add_command, missing_peers, pin_command
from ..recipe.spec_keys import OLD_CHECKLIST, PROMPTS_FOLDER
from ..releases.known_releases import CURRENT, LAST_BEFORE_CURRENT_SCHEMA, RELEASES, Release
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import SMOKE_ON, assertion, chain, package, pinned, spec
from .remedy_commands import migrate_command


def _format_pin_command(context: CheckContext, release: Release) -> str:
    """Return the command that pins `release` and its peers, formatted for a message."""
    stages = [*_wanted_stages(context), *context.recipe.acceptance.stages_with_same_needs]
    return f"`{pin_command(context.project, release, dict.fromkeys(stages))}`"


def _wanted_stages(context: CheckContext) -> list[str]:
    settings = context.settings
    return [stage for stage, on in (("SMOKE", settings.smoke_on), ("CHAIN", settings.chain_on)) if on]


def _describe_harness(context: CheckContext) -> str:
    """Return a clause that says which harness the project has, and which schemas that harness reads."""
    harness = context.versions.harness
    verb = {"installed": "has installed", "locked": "locks"}.get(harness.source, "asks for")
    clause = f"the project {verb} hedera-harness {format_code(harness.version)}"
    if not harness.release:
        return f"{clause}, which matches no release, so nothing can be installed"
    resolved = "" if harness.version == harness.release.version else f" (that is {harness.release.version})"
    reads = " and ".join(map(str, harness.release.reads))
    return f"{clause}{resolved}, which reads {f'schema {reads}' if reads else 'no recipes'}"


@rule("harness-version", ERROR, bad=pinned("1.2.2"), good=pinned(CURRENT.version), traits=Trait.ABOUT_PIN)
def harness_version(context: CheckContext) -> Hits:
    """The project's harness does not read the recipe's schema, or cannot be installed.

    1.1.x reads schema 1. 1.2.x reads schemas 1 and 2. 2.0.0-rc.x reads only schema 3. 3.x reads no recipes. The rule
    uses the installed or locked version. If there is none, it uses the version that npm would choose for the
    dependency, or for `npx` in a script.
    """
    versions, position = context.versions, context.recipe.nearest_node("schemaVersion")
    remedy = f"pin a version that can run the recipe: run {_format_pin_command(context, versions.own)}"
    if versions.forced:
        yield Skip("`--schema` was given", broken=False)
    elif not versions.agree:
        implied = "" if context.recipe.spec.root["schemaVersion"] else " (it has no `schemaVersion`)"
        if versions.own.older_keys and versions.expected.reads == CURRENT.reads:
            remedy = f"run {migrate_command(context)}, or {remedy}"
        elif not versions.expected.has_recipes:
            remedy = f"run {migrate_command(context, '--to', '3.x')}, or {remedy}"
        message = f"the recipe is schema {versions.written}{implied}, but {_describe_harness(context)}"
        yield Hit(position, message, remedy)
    elif context.doctor.refuses_schema_3:
        message = "the recipe is schema 3, but the hedera-harness that would run is 1.2.x and refuses it"
        yield Hit(position, message, remedy)
    elif versions.undecided:
        yield Skip(f"the harness version {format_code(versions.harness.version)} names no release", broken=False)


def _is_unpinned(context: CheckContext) -> bool:
    versions = context.versions
    return (
        not versions.forced
        and versions.agree
        and (not versions.harness.source or versions.harness.choice.follows_latest_tag)
    )


@rule(
    "harness-unpinned",
    NOTE,
    bad=package('"devDependencies": {}'),
    good=pinned(CURRENT.version),
    traits=Trait.ABOUT_PIN,
)
def harness_unpinned(context: CheckContext) -> Hits:
    """The project does not pin a version of the harness, so the recipe was checked against its own schema.

    The version that npm installs by default changes over time, and may not read that schema. In September 2026 it was
    1.2.2.
    """
    if _is_unpinned(context) and context.project.root.manifest.root and not context.doctor.refuses_schema_3:
        schema = context.versions.written
        message = (
            f"no exact version of hedera-harness is pinned, and npm may choose one that cannot read schema {schema}"
        )
        remedy = f"pin a version that can run the recipe: run {_format_pin_command(context, context.release)}"
        yield Hit(context.recipe.nearest_node("schemaVersion"), message, remedy)


@rule("old-schema", NOTE, bad=spec("schemaVersion: 2") | pinned("1.2.2"), good=pinned(CURRENT.version))
def old_schema(context: CheckContext) -> Hits:
    """The recipe uses schema 1 or 2, and was checked against that schema.

    It works with the project's current harness, but 2.0.0-rc.x refuses it.
    """
    versions = context.versions
    if (
        versions.agree
        and versions.written not in CURRENT.reads
        and context.release.older_keys
        and not _is_unpinned(context)
    ):
        message = f"the recipe is schema {versions.written}, which hedera-harness 2 no longer reads"
        yield Hit(
            context.recipe.nearest_node("schemaVersion"), message, f"when you upgrade, run {migrate_command(context)}"
        )


_UPGRADED_SPEC = f"{SMOKE_ON}eval: {OLD_CHECKLIST}\nvalidator:\n  enabled: true"
_OLD_FILE = {OLD_CHECKLIST: f'{{"assertions": [{assertion()}]}}'}


@rule(
    "agent-default-changed",
    WARNING,
    bad=spec(_UPGRADED_SPEC) | _OLD_FILE,
    good=spec(f"agent: cursor\n{_UPGRADED_SPEC}") | _OLD_FILE,
)
def agent_default_changed(context: CheckContext) -> Hits:
    """A recipe that was upgraded from schema 2 does not name an agent.

    The default agent was Cursor and is now Claude, so the upgrade changes which service you pay. The rule recognises
    such a recipe by a file that still has its schema 2 name.
    """
    settings = context.settings
    names = [reference.path for reference in settings.checklists]
    names += [text.path for text in context.recipe.prompt_overrides]
    old_files = [name for name in names if name in (OLD_CHECKLIST, f"{PROMPTS_FOLDER}/repair-semantic.md")]
    if (
        context.release.default_agent != LAST_BEFORE_CURRENT_SCHEMA.default_agent
        and old_files
        and not settings.root["agent"]
        and settings.loads
    ):
        message = (
            f"{format_code(old_files[0])} is left from schema 2, where the default agent was Cursor; now it is Claude"
        )
        yield Hit(context.recipe.nearest_node("schemaVersion"), message, "write `agent: cursor` or `agent: claude`")


def _missing_peer_hits(context: CheckContext, stage: str, key: str) -> Hits:
    """Yield a hit if the pinned harness needs a package for `stage` that the project does not have.

    Without a pin there is no hit, because the remedy of `harness-unpinned` already names these packages.
    """
    versions, release = context.versions, context.release
    is_pinned = versions.agree and versions.harness.release == release and not _is_unpinned(context)
    peer = release.peers.get(stage)
    if not (is_pinned and peer and stage in _wanted_stages(context)):
        return
    lacking = [*missing_peers(context.project, release, [stage]).values()]
    if not versions.harness.in_project:
        lacking.append(f"{HARNESS_PACKAGE}@{release.version}")
    if lacking:
        message = f"on {release.version}, {stage} cannot start unless `{peer}` is installed next to the harness"
        remedy = f"run `{add_command(context.project, lacking)}`"
        # Another workspace's copy may be hoisted to the root, and a script may fetch the peer too.
        in_a_workspace = (
            any(peer in workspace.dependencies for workspace in context.project.workspaces)
            and versions.harness.in_project
        )
        hoisted = in_a_workspace and context.project.hoists
        yield Hit(
            context.recipe.nearest_node(key), message, remedy, guess=hoisted or peer in versions.harness.node.string
        )


def _with_old_harness(*peers: str) -> dict[str, str | None]:
    return package(
        '"devDependencies": {"hedera-harness": "1.2.2"' + "".join(f', "{peer}": "*"' for peer in peers) + "}"
    )


_OLD_SMOKE = spec(f"schemaVersion: 2\n{SMOKE_ON}")


@rule(
    "smoke-needs-playwright",
    ERROR,
    bad=_OLD_SMOKE | _with_old_harness(),
    good=_OLD_SMOKE | _with_old_harness("playwright"),
    traits=Trait.ABOUT_PIN,
)
def smoke_needs_playwright(context: CheckContext) -> Hits:
    """Before 2.0.0-rc.4, SMOKE needs the harness and Playwright installed at the project's root.

    Earlier releases do not include Playwright. A harness that `npx` downloads cannot use the project's copy of it.
    """
    return _missing_peer_hits(context, "SMOKE", "validators.playwright")


_RC_2 = '"devDependencies": {"hedera-harness": "2.0.0-rc.2", "playwright": "1.61.1"%s}'


@rule(
    "chain-needs-sdk",
    ERROR,
    bad=chain() | package(_RC_2 % ""),
    good=chain() | package(_RC_2 % ', "@hiero-ledger/sdk": "2.86.2"'),
    traits=Trait.ABOUT_PIN,
)
def chain_needs_sdk(context: CheckContext) -> Hits:
    """Before 2.0.0-rc.3, CHAIN needs the harness and `@hiero-ledger/sdk` installed at the project's root.

    Without the SDK, the harness cannot fund the test signer, and the run stops.
    """
    return _missing_peer_hits(context, "CHAIN", "chainValidation")


_OLD_EVALUATE = spec(f"schemaVersion: 2\n{_UPGRADED_SPEC.replace('eval:', 'contract:')}") | {
    OLD_CHECKLIST: f'{{"assertions": [{assertion(id="C1")}]}}'
}


@rule(
    "browser-probed-late",
    NOTE,
    bad=_OLD_EVALUATE | package('"devDependencies": {"hedera-harness": "1.2.0", "playwright": "1.61.1"}'),
    good=_OLD_EVALUATE | _with_old_harness("playwright"),
    traits=Trait.ABOUT_PIN,
)
def browser_probed_late(context: CheckContext) -> Hits:
    """The pinned harness looks for a browser only after a paid generation.

    A later release reads the same recipe, and checks the browser first.
    """
    release = context.release
    better = [other for other in RELEASES.values() if other.reads == release.reads and other.probes_browser]
    if context.settings.smoke_on and better and not release.probes_browser:
        message = f"hedera-harness {release.version} notices a missing browser only after a paid generation"
        remedy = f"upgrade the harness: run {_format_pin_command(context, better[-1])}"
        yield Hit(context.recipe.nearest_node("validators.playwright"), message, remedy)
