"""What the anatomy skill teaches is what the package does."""

import json
import re

import pytest
from markdown_it import MarkdownIt

import harness_spec
from apps import REPO, scaffold
from harness_spec.parsing.nodes import format_key_path
from harness_spec.recipe import side_file_keys, spec_keys
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STAGES, STATIC
from harness_spec.releases.known_releases import CURRENT

ANATOMY = REPO / "skills" / "harness-spec-anatomy"
SKILL = (ANATOMY / "SKILL.md").read_text(encoding="utf-8")
PAGES = ("spec-files", "prd-and-journeys", "eval-checklist-guide", "stage-strategy")
RECIPE_KEYS = {format_key_path(key_path): field for key_path, field in spec_keys.spec_schema().declared_keys()}


def read_blocks():
    """Each fenced block as (label, caption, text). The label follows the language, as in ```yaml minimal."""
    for page in PAGES:
        tokens = MarkdownIt().parse((ANATOMY / "references" / f"{page}.md").read_text(encoding="utf-8"))
        for index, token in enumerate(tokens):
            if token.type == "fence":
                yield token.info.partition(" ")[2], tokens[index - 2].content, token.content


BLOCKS = list(read_blocks())


def recipe(label):
    """The files of a documented recipe. The paragraph above each block opens with its path."""
    return {re.match(r"`([^`]+)`", caption)[1]: text for name, caption, text in BLOCKS if name == label}


def block(label):
    (text,) = (text for name, _, text in BLOCKS if name == label)
    return text


def check(root, files):
    (scaffold(root) / "packages/nextjs/wallet.ts").write_text('localStorage.getItem("burnerWallet.pk")')
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with (root / path).open("a", encoding="utf-8") as file:  # .gitignore is there already
            file.write(text)
    return harness_spec.check(root, doctor=False)


def reported(result):
    return [(finding.severity, finding.rule) for finding in result.findings]


def checklist(keep):
    """The documented checklist, with only some of its assertions."""
    whole = json.loads(recipe("full")[CHECKLIST])
    return json.dumps({**whole, "assertions": [item for item in whole["assertions"] if item["id"] in keep]})


def section(title):
    return SKILL.partition(f"\n## {title}\n\n")[2].partition("\n## ")[0]


def test_every_block_is_one_that_a_test_checks():
    assert {label for label, _, _ in BLOCKS} == {"minimal", "full", "increments", *map(str.lower, STAGES)}


def test_minimal_recipe_has_four_keys_and_the_one_note_that_its_page_names(tmp_path):
    files = recipe("minimal")

    result = check(tmp_path, files)

    assert set(files) == {SPEC, PRD, STATIC, COMMANDS}
    assert re.findall(r"^(\w+):", files[SPEC], re.M) == ["schemaVersion", "name", "description", "baseline"]
    assert (result.status, result.stages) == ("clean", ["ASSERT"])
    assert reported(result) == [("note", "package-manager-undeclared")]


def test_commented_recipe_runs_every_stage_without_a_note(tmp_path):
    files = recipe("full")

    result = check(tmp_path, files)

    assert set(files) == {SPEC, PRD, STATIC, COMMANDS, SMOKE, CHECKLIST, ".gitignore"}
    assert (reported(result), result.stages) == ([], list(STAGES))


@pytest.mark.parametrize("last", STAGES)
def test_stage_blocks_added_in_order_turn_on_exactly_those_stages(tmp_path, last):
    stages = list(STAGES[: STAGES.index(last) + 1])
    full, files = recipe("full"), recipe("minimal")
    files[SPEC] += "".join(block(stage.lower()) for stage in stages)
    if "SMOKE" in stages:
        files[SMOKE] = full[SMOKE]
    if "EVALUATE" in stages:
        files |= {PRD: full[PRD], STATIC: full[STATIC], CHECKLIST: checklist({"E1", "E2"})}
    if "CHAIN" in stages:
        files |= {CHECKLIST: full[CHECKLIST], ".gitignore": full[".gitignore"]}

    result = check(tmp_path, files)

    assert (reported(result), result.stages) == ([], stages)


def test_increments_block_pairs_two_prds_with_two_checklists(tmp_path):
    full, files = recipe("full"), recipe("minimal")
    paths = re.findall(r"- (\S+)", block("increments"))
    texts = (files.pop(PRD), full[PRD], checklist({"E1"}), checklist({"E1", "E2"}))
    files |= {SMOKE: full[SMOKE], **dict(zip(paths, texts))}
    files[SPEC] += block("assert") + block("smoke") + block("increments") + "validator:\n  enabled: true\n"

    result = check(tmp_path, files)

    assert reported(result) == []
    assert (result.resolved["prd"], result.resolved["eval"]) == (paths[:2], paths[2:])


def test_watched_fields_equal_the_code():
    listed = section("Fields that may be renamed upstream").partition("\n\n")[0]

    assert tuple(re.findall(r"`([^`]+)`", listed)) == spec_keys.WATCHED_FIELDS


@pytest.mark.parametrize("name", spec_keys.WATCHED_FIELDS)
def test_watched_field_is_a_declared_key(name):
    assert name in {*RECIPE_KEYS, *side_file_keys.CHECKLIST_SCHEMA.at(("assertions", 0)).keys}


def test_defaults_in_the_skill_are_the_declared_ones():
    rows = dict(re.findall(r"^\| `([\w.]+)`[^|]*\| (.+) \|$", section("The recipe file"), re.M))
    declared = {key: f"`{RECIPE_KEYS[key].default}`" for key in rows if RECIPE_KEYS[key].default}

    assert set(declared) == {"agent", "prd", "maxAttempts"}
    assert {key: rows[key][: len(default)] for key, default in declared.items()} == declared


def test_skill_names_the_retired_keys_that_fail_the_load():
    sentence = re.search(r"Retired keys: (.+?) fail the load", SKILL)[1]

    assert re.findall(r"`(\w+)`", sentence) == list(spec_keys.RETIRED_KEYS)


@pytest.mark.parametrize("page", ["SKILL.md", "references/spec-files.md", "references/stage-strategy.md"])
def test_page_names_the_modelled_harness_version(page):
    text = (ANATOMY / page).read_text(encoding="utf-8")

    assert set(re.findall(r"hedera-harness[ @](\d[\w.-]*\w)", text)) == {CURRENT.version}
