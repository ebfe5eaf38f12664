"""The text of the files in `.harness/acceptance/`: the kit and the unfilled tests."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path

from ...recipe.acceptance import CONTRACTS, FOLDER, WEB, Suite

CONTRACT_TEST_TITLE = "The contract keeps its rules"
_KIT = Path(__file__).resolve().parents[2] / "acceptance" / "kit"
_CONTRACT_PARTS = (CONTRACTS.runner, CONTRACTS.library, "contracts/")
# `eslint .` reads hidden folders, and the usual rules forbid `require`. ESLint also warns of a comment that disables
# nothing, so the second line turns on a rule that every file breaks.
_NO_LINT = """\
/* eslint-disable -- The app's lint rules do not apply to this file. */
/* eslint no-restricted-syntax: ["error", "Program"] -- So ESLint never reports the line above as unused. */
"""
_TEST_HEADS = {
    WEB: """\
// Replace each unwritten() with the test's steps. `harness-spec explain acceptance` has the API.
// Use only names that the PRD gives. There is no wallet here, so leave a journey that signs to the checklist.
const { test, expect, unwritten } = require("./kit.cjs");
""",
    CONTRACTS: """\
// Write one test for each rule that the PRD promises: the price, the limits, and who may call what.
// A fake can read this file. So try each rule at its edge, and also with many random values on both sides of it.
// Use only the interface that the PRD states. Hedera's system contracts, such as the Token Service, are not here.
const { ethers, expect, values, random, newSigner, unwritten } = require("./contract-kit.cjs");
""",
}
_UNFILLED_TESTS = {
    WEB: "test(%s, async ({ page, mirror, values }) => {\n  unwritten();\n});\n",
    CONTRACTS: "it(%s, async () => {\n  unwritten();\n});\n",
}


def kit_files(suites: Collection[Suite]) -> dict[str, str]:
    """Return the text of each kit file that these suites need, by its path in the project."""
    names = sorted(file.relative_to(_KIT).as_posix() for file in _KIT.rglob("*.cjs"))
    return {
        f"{FOLDER}/{name}": _NO_LINT + (_KIT / name).read_text(encoding="utf-8")
        for name in names
        if CONTRACTS in suites or not name.startswith(_CONTRACT_PARTS)
    }


def unfilled_tests(suite: Suite, titles: list[str]) -> str:
    """Return a test file with one unfilled test for each title."""
    tests = [_UNFILLED_TESTS[suite] % json.dumps(title, ensure_ascii=False) for title in dict.fromkeys(titles)]
    return "\n".join([_NO_LINT + _TEST_HEADS[suite], *tests])
