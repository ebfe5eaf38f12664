"""Find the ids in a brief's known data, and the mirror node address that confirms each.

A wrong id fails every attempt.
"""

from __future__ import annotations

import re
from typing import NamedTuple

ENTITY_ID = r"(?<![0-9A-Za-z.])(?:0\.0\.\d+(?:[@-]\d{10}[.-]\d{1,9})?(?!\.?\d)|0x[0-9a-fA-F]{40}(?![0-9a-fA-F]))"
_KINDS = {
    "accounts": "account|wallet|treasury|アカウント",
    "topics": "topic|トピック",
    "tokens": "token|nft|collection|トークン",
    "contracts": "contract|コントラクト",
    "schedules": "schedule",
}
_NETWORKS = {
    "mainnet": r"main[ -]?net(?:work)?(?![a-z])|メインネット",
    "testnet": r"test[ -]?net(?:work)?(?![a-z])|テストネット",
    "previewnet": r"preview[ -]?net(?:work)?(?![a-z])|プレビューネット",
}
_NETWORK_OR_ID = "|".join([*(f"(?P<{name}>(?i:{words}))" for name, words in _NETWORKS.items()), ENTITY_ID])
_ID_AS_ADDRESS = "0x" + "0" * 24  # how an address starts if it is an id in hex


class Entity(NamedTuple):
    """An id on one network. Each network numbers its entities by itself."""

    name: str
    network: str
    network_is_certain: bool


def _kinds(name: str, before: str) -> list[str]:
    """Return the kinds to try. An id does not show its kind, but the word before it may."""
    named = [kind for kind, words in _KINDS.items() if re.search(rf"(?i)(?:{words})(?: id| address)?\W*$", before)]
    if name.startswith("0x") and not name.startswith(_ID_AS_ADDRESS):
        # `tokens/` refuses such an address. A token that has one is an ERC-20 or the like, which is a contract.
        named = ["contracts" if kind == "tokens" else kind for kind in named]
        return [kind for kind in ("accounts", "contracts") if kind in named] or ["accounts", "contracts"]
    if named == ["tokens"] and re.search(r"(?i)\bERC-?\d", before):
        return ["contracts", "tokens"]
    return named or list(_KINDS)[:4]


def _api_paths(name: str, before: str) -> list[str]:
    if transaction := re.fullmatch(r"([\d.]+)[@-](\d+)[.-](\d+)", name):
        return [f"transactions/{transaction[1]}-{transaction[2]}-{transaction[3]:0>9}"]
    return [f"{kind}/{name}" for kind in _kinds(name, before)]


def _ids_with_networks(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Return each id with the networks that it may be on. If ids and networks take turns, they are pairs."""
    words = list(re.finditer(_NETWORK_OR_ID, text))
    ids = [word for word in words if not word.lastgroup]
    networks = [word.lastgroup for word in words if word.lastgroup]
    if len(ids) == len(networks) and ids in (words[::2], words[1::2]):
        return [(found, [network]) for found, network in zip(ids, networks)]
    return [(found, list(dict.fromkeys(networks)) or ["testnet"]) for found in ids]


def confirmation_urls(given: list[str]) -> dict[Entity, list[str]]:
    """Return, for each id in these texts, the addresses of which one must answer."""
    found: dict[Entity, list[str]] = {}
    for text in given:
        for match, networks in _ids_with_networks(text):
            paths = _api_paths(match[0], text[max(match.start() - 40, 0) : match.start()])
            for network in networks:
                entity = Entity(match[0], network, network_is_certain=len(networks) == 1)
                if entity not in found or len(paths) < len(found[entity]):
                    found[entity] = [f"https://{network}.mirrornode.hedera.com/api/v1/{path}" for path in paths]
    return found
