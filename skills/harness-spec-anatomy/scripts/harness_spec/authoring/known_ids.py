"""The ids in a brief's known data, and where the mirror node confirms each. A wrong one burns every attempt."""

from __future__ import annotations

import re

ENTITY_ID = r"(?<![0-9A-Za-z.])(?:0\.0\.\d+(?:[@-]\d{10}[.-]\d{1,9})?(?!\.?\d)|0x[0-9a-fA-F]{40}(?![0-9a-fA-F]))"
_KINDS = {
    "accounts": "account|wallet|treasury|アカウント",
    "topics": "topic|トピック",
    "tokens": "token|nft|collection|トークン",
    "contracts": "contract|コントラクト",
    "schedules": "schedule",
}


def _paths(name: str, before: str) -> list[str]:
    """An id does not show its kind. Where the word before it does not either, each kind is to be tried."""
    if transaction := re.fullmatch(r"([\d.]+)[@-](\d+)[.-](\d+)", name):
        return [f"transactions/{transaction[1]}-{transaction[2]}-{transaction[3]:0>9}"]
    named = [kind for kind, words in _KINDS.items() if re.search(rf"(?i)(?:{words})(?: id| address)?\W*$", before)]
    return [f"{kind}/{name}" for kind in named or list(_KINDS)[:4]]


def confirmations(given: list[str]) -> dict[str, list[str]]:
    """By id, the addresses of which one must answer."""
    found: dict[str, list[str]] = {}
    for text in given:
        network = "mainnet" if "mainnet" in text.lower() and "testnet" not in text.lower() else "testnet"
        for match in re.finditer(ENTITY_ID, text):
            paths = _paths(match[0], text[max(match.start() - 40, 0) : match.start()])
            if match[0] not in found or len(paths) < len(found[match[0]]):
                found[match[0]] = [f"https://{network}.mirrornode.hedera.com/api/v1/{path}" for path in paths]
    return found
