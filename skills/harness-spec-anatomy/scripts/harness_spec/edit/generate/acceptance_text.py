"""What a PRD says about the acceptance tests. Later edits look for these exact texts, so do not reword them."""

from __future__ import annotations

from ...recipe.acceptance import CONTRACTS, NAME_PREFIX, WEB
from .markdown_text import code_block, prose
from .recipe_files import Data

INTERFACE_HEADING = "Contract interface"
CHECK_LINES = {
    WEB: (
        f"- The acceptance tests pass. After the build, run them yourself with `{WEB.command}`. They find elements "
        "by the exact names in this PRD. They replace the mirror node's REST API with a fake that has new data in "
        "every test, and they block all other outside servers."
    ),
    CONTRACTS: (
        f"- The contract tests pass. Run them yourself with `{CONTRACTS.command}`. They use Hardhat's in-process "
        "network, which has none of Hedera's system contracts, such as the Token Service."
    ),
}


def name_lines(journey: Data) -> list[str]:
    """Return a bullet for each label, button name and test id that a journey's tests use."""
    return [f"- {NAME_PREFIX}{prose(name)}" for name in dict.fromkeys(journey.get("names") or ())]


def interface_lines(increment: Data) -> list[str]:
    """Return the text that states the interface of an increment's contracts, or nothing if the brief has none."""
    if not increment.get("interface"):
        return []
    return ["Use exactly these names and signatures.", "", code_block(increment["interface"], "solidity")]
