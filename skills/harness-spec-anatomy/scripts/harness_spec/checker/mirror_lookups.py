"""The questions that `plan --online` asks the mirror node. Only ids are sent."""

from __future__ import annotations

import os
from collections.abc import Iterator
from urllib.parse import urlsplit

from ..parsing.nodes import Position
from ..project.mirror_client import MirrorClient, Reply
from ..recipe.known_ids import MIRROR_URL, NETWORKS, KnownId, known_ids_of
from ..rule_api.context import CheckContext
from ..rule_api.mirror_evidence import IdAnswer, IdState, MirrorEvidence, OperatorAnswer
from .host_requirements import ACCOUNT_ID

MAX_IDS = 50


class _Mirrors:
    """The mirror node of each network that can be asked. No question is sent twice."""

    def __init__(self, chosen_url: str | None) -> None:
        if chosen_url:
            host = urlsplit(chosen_url).hostname or ""
            urls = {next((network for network in NETWORKS if network in host), "testnet"): chosen_url}
        else:
            urls = {network: MIRROR_URL.format(network=network) for network in NETWORKS}
        self._clients = {network: MirrorClient(url) for network, url in urls.items()}
        self._replies: dict[tuple[str, str], Reply] = {}
        self.networks = list(urls)

    def get(self, network: str, path: str) -> Reply:
        if network not in self._clients:
            return Reply("unknown", {}, f"`--mirror` is not for {network}")
        if (network, path) not in self._replies:
            self._replies[network, path] = self._clients[network].get(path)
        return self._replies[network, path]


def _kind_of(path: str) -> str:
    return path.partition("/")[0].removesuffix("s")


def _ask_network(mirrors: _Mirrors, known: KnownId, place: Position, network: str) -> IdAnswer:
    """Try each kind of entity on one network. The first record decides, since an id there names one entity."""
    trouble = ""
    for path in [*known.likely_paths, *known.other_paths]:
        reply = mirrors.get(network, path)
        if reply.state in ("exists", "deleted"):
            # A contract has an account record too, so a likely kind that got no answer proves no mistake.
            surprising = path not in known.likely_paths and not trouble and len(known.likely_paths) == 1
            expected_kind = _kind_of(known.likely_paths[0]) if surprising else ""
            return IdAnswer(known.name, place, reply.state, network, _kind_of(path), expected_kind)
        trouble = trouble or reply.trouble
    return IdAnswer(known.name, place, "unknown" if trouble else "missing", network, trouble=trouble)


def _look_up(mirrors: _Mirrors, known: KnownId, place: Position) -> IdAnswer:
    """Ask the likely networks, then the others. Words only set the order: an id is missing if it is nowhere."""
    answers = []
    for network in dict.fromkeys([*known.likely_networks, *mirrors.networks]):
        answer = _ask_network(mirrors, known, place, network)
        if answer.state == "exists":
            if network in known.likely_networks:
                return answer
            answers.append(answer._replace(state="elsewhere"))
            break
        answers.append(answer)
    deciding_states: tuple[IdState, ...] = ("unknown", "elsewhere", "deleted")
    for state in deciding_states:
        for answer in answers:
            if answer.state == state:
                return answer
    return IdAnswer(known.name, place, "missing", " or ".join(answer.where for answer in answers))


def _id_answers(context: CheckContext, mirrors: _Mirrors) -> Iterator[IdAnswer]:
    seen: set[tuple[str, ...]] = set()
    for prd in context.recipe.prds:
        for known, place in known_ids_of(prd.markdown):
            key = (known.name, *known.likely_networks)
            if key in seen:
                continue
            seen.add(key)
            if len(seen) > MAX_IDS:
                yield IdAnswer(known.name, place, "unknown", trouble=f"only the first {MAX_IDS} ids are looked up")
            else:
                yield _look_up(mirrors, known, place)


def _operator_answer(context: CheckContext, mirrors: _Mirrors) -> OperatorAnswer:
    variable = context.settings.root["chainValidation"]["operator"]["accountIdEnv"].string
    account = os.environ.get(variable, "").strip() if variable.isascii() else ""
    if not ACCOUNT_ID.fullmatch(account):  # anything else could be a key, so it is not sent
        return OperatorAnswer("unknown", trouble="the variable that `accountIdEnv` names holds no id such as 0.0.123")
    state, record, trouble = mirrors.get("testnet", f"accounts/{account}")
    key, balance = record.get("key"), record.get("balance")
    key_type = key.get("_type") if isinstance(key, dict) else None
    tinybars = balance.get("balance") if isinstance(balance, dict) else None
    return OperatorAnswer(
        state, key_type if isinstance(key_type, str) else "", tinybars if isinstance(tinybars, int) else None, trouble
    )


def ask_mirror(context: CheckContext, url: str | None) -> MirrorEvidence:
    """Look up the ids of the known data, and CHAIN's operator. Without `url`, ask Hedera's public mirror nodes."""
    mirrors = _Mirrors(url)
    operator = _operator_answer(context, mirrors) if context.settings.chain_on else None
    return MirrorEvidence(list(_id_answers(context, mirrors)), operator)
