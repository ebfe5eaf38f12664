"""Find the ids in the known data of a brief or a PRD, and the mirror node address that confirms each.

A wrong id fails every attempt.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.markdown import Markdown
from ..parsing.nodes import Position
from .journeys import sections

KNOWN_DATA = "Known data"
MIRROR_URL = "https://{network}.mirrornode.hedera.com/api/v1"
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
NETWORKS = tuple(_NETWORKS)
_NETWORK_OR_ID = "|".join([*(f"(?P<{name}>(?i:{words}))" for name, words in _NETWORKS.items()), ENTITY_ID])
_ID_AS_ADDRESS = "0x" + "0" * 24  # how an address starts if it is an id in hex


class Entity(NamedTuple):
    """An id on one network. Each network numbers its entities by itself."""

    name: str
    network: str
    network_is_certain: bool


class KnownId(NamedTuple):
    """An id, and where to look for it. The words around it say only where it is likely to be."""

    name: str
    likely_networks: list[str]
    likely_paths: list[str]  # of the mirror node's API
    other_paths: list[str]


def _is_plain_address(name: str) -> bool:
    return name.startswith("0x") and not name.startswith(_ID_AS_ADDRESS)


def _kinds(name: str, before: str) -> list[str]:
    """Return the kinds to try. An id does not show its kind, but the word before it may."""
    named = [kind for kind, words in _KINDS.items() if re.search(rf"(?i)(?:{words})(?: id| address)?\W*$", before)]
    if _is_plain_address(name):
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


def _possible_paths(name: str) -> list[str]:
    """Return every API path that could have a record of this id."""
    if re.search("[@-]", name):
        return _api_paths(name, "")
    return [f"{kind}/{name}" for kind in (("accounts", "contracts") if _is_plain_address(name) else _KINDS)]


def _ids_with_networks(text: str) -> list[tuple[re.Match[str], list[str]]]:
    """Return each id with the networks that it may be on. If ids and networks take turns, they are pairs."""
    words = list(re.finditer(_NETWORK_OR_ID, text))
    ids = [word for word in words if not word.lastgroup]
    networks = [word.lastgroup for word in words if word.lastgroup]
    if len(ids) == len(networks) and ids in (words[::2], words[1::2]):
        return [(found, [network]) for found, network in zip(ids, networks)]
    return [(found, list(dict.fromkeys(networks)) or ["testnet"]) for found in ids]


def _known_ids(text: str) -> Iterator[KnownId]:
    for match, networks in _ids_with_networks(text):
        likely = _api_paths(match[0], text[max(match.start() - 40, 0) : match.start()])
        yield KnownId(match[0], networks, likely, [path for path in _possible_paths(match[0]) if path not in likely])


def known_ids_of(prd: Markdown) -> Iterator[tuple[KnownId, Position]]:
    """Yield each id under a "Known data" heading, with the place of the item, row or paragraph that has it."""
    for heading, body in sections(prd.blocks):
        if KNOWN_DATA.casefold() in heading.text.casefold():
            for block in body:
                for known in _known_ids(block.text):
                    yield known, Position(prd.path, block.line, 1)


def confirmation_urls(given: list[str]) -> dict[Entity, list[str]]:
    """Return, for each id in these texts, the addresses of which one must answer."""
    found: dict[Entity, list[str]] = {}
    for text in given:
        for name, networks, paths, _ in _known_ids(text):
            for network in networks:
                entity = Entity(name, network, network_is_certain=len(networks) == 1)
                if entity not in found or len(paths) < len(found[entity]):
                    found[entity] = [f"{MIRROR_URL.format(network=network)}/{path}" for path in paths]
    return found
