"""Rules that judge the mirror node's answers. Only `plan --online` asks it."""

from __future__ import annotations

from ..parsing.escaping import format_code
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, Hit, Hits, Skip, Trait
from ..rule_api.mirror_evidence import TINYBARS_PER_HBAR, IdAnswer, OperatorAnswer
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, chain, prd

_OFFLINE = Skip("only `plan --online` asks the mirror node", broken=False)
_ECDSA = "ECDSA_SECP256K1"
_USE_ANOTHER_ACCOUNT = "export the id and key of an ECDSA testnet account from portal.hedera.com"


def _judge_id(answer: IdAnswer) -> Hits:
    name = format_code(answer.name)
    remedy = "correct the id. If a journey needs an id that does not exist, ignore this finding"
    if answer.state == "unknown":
        yield Skip(f"an id of the known data was not confirmed: {answer.trouble}", partial=True)
    elif answer.state == "missing":
        yield Hit(answer.place, f"{name} does not exist on {answer.where}", remedy)
    elif answer.state == "deleted":
        yield Hit(answer.place, f"the {answer.kind} {name} on {answer.where} is deleted", remedy)
    elif answer.state == "elsewhere":
        message = f"{name} is missing or deleted where the text points, but {answer.where} has a live {answer.kind}"
        yield Hit(answer.place, f"{message} with this id", f'correct the id, or write "on {answer.where}"', guess=True)
        yield Skip(f"{name} exists only on {answer.where}, which its text does not name", partial=True)
    elif answer.expected_kind:
        message = f"{name} is listed under {answer.kind}s on {answer.where}, and not under {answer.expected_kind}s"
        yield Hit(answer.place, message, "make sure that this is the id that you mean", guess=True)


@rule(
    "known-id-missing",
    ERROR,
    "PRD?",
    bad=prd(f"{JOURNEY}\n## Known data\n\n- The tips are in topic 0.0.999999999.\n"),
    good=prd(f"{JOURNEY}\n## Known data\n\n- The tips are in topic 0.0.55.\n"),
    traits=Trait.ANY_HARNESS,
)
def known_id_missing(context: CheckContext) -> Hits:
    """An id under a PRD's "Known data" heading does not exist, or is deleted.

    A correct app has nothing to show for it, so every attempt fails. An id does not show its kind or its network, so
    each possibility is tried. If it exists only on a network that its text does not name, the result is partial.
    """
    if not context.facts.mirror:
        yield _OFFLINE
        return
    for answer in context.facts.mirror.ids:
        yield from _judge_id(answer)


def _judge_live_operator(context: CheckContext, operator: OperatorAnswer) -> Hits:
    if not operator.key_type:
        yield Skip("the mirror node shows no key for the operator's account", partial=True)
    elif operator.key_type != _ECDSA:
        message = (
            f"the operator's account has a key of type {format_code(operator.key_type)}, and the harness needs ECDSA"
        )
        yield Hit(context.recipe.nearest_node("chainValidation.operator"), message, _USE_ANOTHER_ACCOUNT)
    funding = context.settings.value("chainValidation.fundingHbar")
    if operator.tinybars is None:
        yield Skip("the mirror node shows no balance for the operator's account", partial=True)
    elif operator.tinybars / TINYBARS_PER_HBAR < funding:
        held = f"{operator.tinybars / TINYBARS_PER_HBAR:.8f}".rstrip("0").rstrip(".")
        yield Hit(
            context.recipe.nearest_node("chainValidation.fundingHbar"),
            f"the operator's account holds {held} HBAR, and the run must give the test signer {funding} HBAR",
            "add HBAR at portal.hedera.com, with a little extra for fees, or lower `fundingHbar`",
        )


@rule("operator-unusable", ERROR, bad=chain("  fundingHbar: 1000000\n"), good=chain("  fundingHbar: 20\n"))
def operator_unusable(context: CheckContext) -> Hits:
    """CHAIN's operator account cannot fund the test signer.

    The account must exist on testnet, have an ECDSA key, and hold `fundingHbar`. Otherwise the run stops after the
    baseline. Only the account's id is sent to the mirror node, so a key of another account is not noticed.
    """
    if not context.facts.mirror:
        yield _OFFLINE
        return
    operator = context.facts.mirror.operator
    if not operator:
        yield Skip("CHAIN is off", broken=False)
    elif operator.state == "unknown":
        yield Skip(f"the operator's account was not confirmed: {operator.trouble}", partial=True)
    elif operator.state == "exists":
        yield from _judge_live_operator(context, operator)
    else:
        what = "is deleted" if operator.state == "deleted" else "does not exist on testnet"
        yield Hit(
            context.recipe.nearest_node("chainValidation.operator"),
            f"the operator's account {what}",
            _USE_ANOTHER_ACCOUNT,
        )
