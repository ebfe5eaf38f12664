"""The releases, as of September 2026. Each is written as its difference from the one before."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

PLAYWRIGHT, SDK = "playwright", "@hiero-ledger/sdk"


class Release(NamedTuple):
    """How one version of hedera-harness behaves."""

    version: str
    schema: int | None  # the newest that it reads, and the one that we write for it. None: it has no recipes
    reads: tuple[int, ...]
    has_doctor: bool

    # Its loader.
    required_keys: tuple[str, ...]  # beside `name`
    absent_keys: tuple[str, ...]  # of the current loader, unknown to this one
    older_keys: tuple[str, ...]  # which the current loader no longer reads
    has_defaults: bool  # for forbidden files, forbidden commands and the secret scan
    has_presets: bool  # else `generator` and `validator` each need a `command`
    default_agent: str
    lists_prds: bool
    lists_checklists: bool  # else one checklist grades every increment

    # Its names.
    checklist_key: str
    usual_checklist: str
    id_letter: str
    repair_prompt: str  # the prompt override that repairs a failed checklist

    # Its runs.
    run_in_place: str  # the command that builds in this project
    clones_seed: bool  # `run` works in a clone of `seed.repo`
    peers: Mapping[str, str]  # by stage: a package that the project must install beside the harness
    probes_browser: bool  # before any agent is paid, when the evaluator is on
    full_browser: bool  # SMOKE uses Playwright's full Chromium or Google Chrome, not the headless shell
    deploys_without_evaluator: bool
    smokes_despite_file_gates: bool  # without an evaluator, only a failed command holds SMOKE back
    scans_own_folders: bool  # the secret scan reads `.harness/` and the harness's other folders too
    idle_seconds: int  # an agent that is silent for this long is stopped

    @property
    def has_recipes(self) -> bool:
        return bool(self.reads)


_1_1 = Release(
    version="1.1.1",
    schema=1,
    reads=(1,),
    has_doctor=False,
    required_keys=("prd", "generator", "logging", "validators", "requiredFiles", "forbiddenFiles"),
    absent_keys=("eval", "agent", "baseline"),
    older_keys=("contract", "skills", "extend", "logging"),
    has_defaults=False,
    has_presets=False,
    default_agent="cursor",
    lists_prds=False,
    lists_checklists=False,
    checklist_key="contract",
    usual_checklist=".harness/acceptance-contract.json",
    id_letter="C",
    repair_prompt="repair-semantic",
    run_in_place="extend",
    clones_seed=True,
    peers={"SMOKE": PLAYWRIGHT, "CHAIN": SDK},
    probes_browser=False,
    full_browser=False,
    deploys_without_evaluator=False,
    smokes_despite_file_gates=True,
    scans_own_folders=True,
    idle_seconds=600,
)
_1_2_0 = _1_1._replace(
    version="1.2.0",
    schema=2,
    reads=(1, 2),
    has_doctor=True,
    required_keys=(),
    absent_keys=("eval",),
    has_defaults=True,
    has_presets=True,
    lists_prds=True,
    run_in_place="run",
    clones_seed=False,
    scans_own_folders=False,
)
_1_2_2 = _1_2_0._replace(version="1.2.2", probes_browser=True, full_browser=True)
_RC_1 = _1_2_2._replace(
    version="2.0.0-rc.1",
    schema=3,
    reads=(3,),
    required_keys=("schemaVersion", "baseline"),
    absent_keys=(),
    older_keys=(),
    default_agent="claude",
    lists_checklists=True,
    checklist_key="eval",
    usual_checklist=".harness/eval.json",
    id_letter="E",
    repair_prompt="repair-eval",
    deploys_without_evaluator=True,
    smokes_despite_file_gates=False,
    idle_seconds=90,
)
_RC_3 = _RC_1._replace(version="2.0.0-rc.3", peers={"SMOKE": PLAYWRIGHT})
CURRENT = _RC_3._replace(version="2.0.0-rc.4", peers={})
# It reads `harness.yaml` and `specs/*.md`. Its exact versions are unconfirmed, so this record stands for them all.
SUCCESSOR = CURRENT._replace(version="3.x", schema=None, reads=(), has_doctor=False)
SUCCESSOR_FILE, SPECS_FOLDER = "harness.yaml", "specs"

RELEASES = {
    release.version: release
    for release in (
        *(_1_1._replace(version="1.1.0"), _1_1),
        *(_1_2_0, _1_2_2._replace(version="1.2.1", full_browser=False), _1_2_2),
        *(_RC_1, _RC_1._replace(version="2.0.0-rc.2"), _RC_3, CURRENT),
    )
}
NPM_TAGS = {"latest": _1_2_2, "next": CURRENT}
LAST_BEFORE_CURRENT_SCHEMA = _1_2_2

# The variables of prompt overrides that schema 3 renamed. An old one renders empty.
RENAMED_PROMPT_VARIABLES = {
    "contract": "eval",
    "contractPath": "evalPath",
    "semanticTargets": "evalTargets",
    "hasContract": "hasEval",
    "hasSemantic": "hasEvalFindings",
    "hasSemanticContract": "hasEvalChecklist",
}


def newest_release_for_schema(schema: int) -> Release:
    """Return the newest release that reads this schema version."""
    return next(release for release in reversed(RELEASES.values()) if schema in release.reads)


def release_of(version: str) -> Release | None:
    """Return the record for a version that exists. An unlisted one gets the newest record of its minor version."""
    major = version.partition(".")[0]
    if major.isascii() and major.isdigit() and int(major[:9]) > 2:
        return SUCCESSOR
    same_minor = [release for name, release in RELEASES.items() if name.split(".")[:2] == version.split(".")[:2]]
    return RELEASES.get(version) or (same_minor[-1] if same_minor else None)
