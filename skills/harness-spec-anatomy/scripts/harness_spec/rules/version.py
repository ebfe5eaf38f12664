"""Will the project's harness take this recipe's schema?"""

from __future__ import annotations

from ..documents.quoting import code
from ..project.harness import CURRENT, LAST_FOR_SCHEMA_2, SUCCESSOR, pin_command
from ..recipe.spec_keys import OLD_CHECKLIST, PROMPTS
from .registry import ERROR, NOTE, WARNING, Hit, Hits, Skip, rule
from .samples import SMOKE_ON, assertion, package, pinned, spec
from .subject import Subject


def _found(subject: Subject) -> str:
    harness = subject.versions.harness
    if not harness.source:
        return "the project pins no hedera-harness, and the current one reads schema 3 only"
    if harness.floats:
        return f"the project's hedera-harness is not pinned, and npm's default is {LAST_FOR_SCHEMA_2} for now"
    reads = {
        1: "schema 1 only",
        2: "schemas 1 and 2",
        3: "schema 3 only",
        SUCCESSOR: "no recipes (it is the successor)",
    }
    how = "has installed" if harness.source == "installed" else "pins"
    return f"the project {how} hedera-harness {code(harness.version)}, which reads {reads[harness.schema or 3]}"


@rule("harness-version", ERROR, bad=pinned("1.2.2"), good=pinned(CURRENT))
def harness_version(subject: Subject) -> Hits:
    """The recipe and the project's harness disagree on the schema, or an old recipe has no pin.

    1.1.x reads schema 1, 1.2.x reads 1 and 2, and 2.0.0-rc.x reads only 3. npm's default version is 1.2.2, so always
    pin an exact one. The version comes from the installed package, else from `package.json`.
    """
    versions, project, at = subject.versions, subject.project, subject.recipe.at("schemaVersion")
    if versions.forced:
        yield Skip("`--schema` was given", broken=False)
        return
    pin = f"pin the exact version with `{pin_command(project, CURRENT)}`"
    if versions.agree and not (versions.harness.floats and versions.written < 3):
        if subject.doctor.verdict.refuses_schema_3:
            yield Hit(at, "the recipe is schema 3, but the hedera-harness that would run is 1.2.x and refuses it", pin)
        elif versions.undecided:
            yield Skip(f"the harness version {code(versions.harness.version)} names no release", broken=False)
        return
    if versions.written < 3:
        then = "" if versions.harness.schema == 3 else f" and `{pin_command(project, CURRENT)}`"
        pin = (
            f"run `harness-spec migrate`{then}, or pin the old version with `{pin_command(project, LAST_FOR_SCHEMA_2)}`"
        )
    implied = "" if subject.recipe.spec.root["schemaVersion"] else " (it has no `schemaVersion`)"
    yield Hit(at, f"the recipe is schema {versions.written}{implied}, but {_found(subject)}", pin)


@rule("old-schema", NOTE, bad=spec("schemaVersion: 2") | pinned("1.2.2"), good=pinned(CURRENT))
def old_schema(subject: Subject) -> Hits:
    """The recipe is schema 1 or 2, and was checked as that.

    It works with the harness that the project has, and will be refused by 2.0.0-rc.x.
    """
    versions = subject.versions
    if (
        versions.agree
        and versions.model < 3
        and versions.written < 3
        and (versions.forced or not versions.harness.floats)
    ):
        message = f"the recipe is schema {versions.written}, which hedera-harness 2 no longer reads"
        yield Hit(subject.recipe.at("schemaVersion"), message, "when you upgrade, run `harness-spec migrate`")


_BUMPED = f"{SMOKE_ON}eval: {OLD_CHECKLIST}\nvalidator:\n  enabled: true"
_OLD_FILE = {OLD_CHECKLIST: f'{{"assertions": [{assertion()}]}}'}


@rule(
    "agent-default-changed", WARNING, bad=spec(_BUMPED) | _OLD_FILE, good=spec(f"agent: cursor\n{_BUMPED}") | _OLD_FILE
)
def agent_default_changed(subject: Subject) -> Hits:
    """A recipe that was moved up from schema 2 names no agent.

    The default was Cursor and is now Claude, so the move changes who is paid. The sign is a file that still has its
    schema 2 name.
    """
    settings = subject.settings
    names = [reference.path for reference in settings.checklists] + [
        text.path for text in subject.recipe.prompt_overrides
    ]
    signs = [name for name in names if name in (OLD_CHECKLIST, f"{PROMPTS}/repair-semantic.md")]
    if settings.schema == subject.versions.written == 3 and signs and not settings.root["agent"] and settings.loads:
        message = f"{code(signs[0])} is left from schema 2, where the default agent was Cursor; now it is Claude"
        yield Hit(subject.recipe.at("schemaVersion"), message, "write `agent: cursor` or `agent: claude`")


_OLD_SMOKE = spec(f"schemaVersion: 2\n{SMOKE_ON}")


@rule(
    "smoke-needs-playwright",
    NOTE,
    "package",
    bad=_OLD_SMOKE | pinned("1.2.2"),
    good=_OLD_SMOKE | package('"devDependencies": {"hedera-harness": "1.2.2", "playwright": "1.61.1"}'),
)
def smoke_needs_playwright(subject: Subject) -> Hits:
    """On hedera-harness 1.x, SMOKE needs the harness and Playwright installed in the project.

    Playwright is bundled only from 2.0.0-rc.4 on.
    """
    project = subject.project
    if subject.settings.schema < 3 and subject.settings.smoke_on and subject.versions.agree:
        have = {name.replace("@playwright/test", "playwright") for name in project.root.dependencies}
        lacking = [
            n for n in ("hedera-harness", "playwright") if n not in have and not project.files.kind(f"node_modules/{n}")
        ]
        if lacking:
            message = f"on 1.x SMOKE loads Playwright from the project, which lacks {' and '.join(map(code, lacking))}"
            yield Hit(subject.recipe.at("validators.playwright"), message, "add it to `devDependencies`")
