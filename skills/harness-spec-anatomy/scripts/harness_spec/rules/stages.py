"""Rules that check that the stages which the author asked for really run."""

from __future__ import annotations

from ..parsing.nodes import Position
from ..recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE
from ..releases.known_releases import CURRENT
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import CHAIN_BLOCK, EVALUATE_ON, SMOKE_ON, chain, smoke, spec

_EVALUATE_KEYS = "eval contract validator.enabled"


def _chain_cost_remark(context: CheckContext) -> str:
    """Return the end of a message that says that CHAIN still costs HBAR, or "" if CHAIN is off."""
    return ", while CHAIN still funds a test signer" if context.settings.chain_on else ""


@rule(
    "eval-without-validator",
    ERROR,
    _EVALUATE_KEYS,
    bad=spec(f"{SMOKE_ON}eval: {CHECKLIST}"),
    good=spec(EVALUATE_ON),
    traits=Trait.SKIPS_GRADING,
)
def eval_without_validator(context: CheckContext) -> Hits:
    """A checklist is named, but EVALUATE is off.

    EVALUATE needs both `eval` and `validator.enabled: true`. With only `eval`, the run passes and no assertion is
    graded. The harness still shows the checklist to the generator.
    """
    settings, key = context.settings, context.settings.checklist_key
    if settings.checklists and not settings.validator_on:
        message = f"`{key}` is set but `validator.enabled` is not true, so no assertion is graded"
        message += _chain_cost_remark(context)
        also = "" if settings.smoke_on else " and `validators.playwright`"
        yield Hit(
            context.recipe.nearest_node(key),
            message,
            f"to pay for grading, set `validator.enabled: true`{also}; otherwise remove `{key}`",
        )


@rule(
    "validator-without-eval",
    ERROR,
    _EVALUATE_KEYS,
    bad=spec(f"{SMOKE_ON}validator:\n  enabled: true"),
    good=spec(EVALUATE_ON),
)
def validator_without_eval(context: CheckContext) -> Hits:
    """The evaluator is on, but has no checklist.

    The recipe loads, and the run stops at preflight. Any `validator` mapping is on unless `enabled` is false.
    """
    settings, key = context.settings, context.settings.checklist_key
    if settings.validator_on and not settings.checklists:
        message = f"`validator` is on but `{key}` is not set, so the run stops at preflight"
        yield Hit(
            context.recipe.nearest_node("validator"),
            message,
            f"name a checklist with `{key}`, or set `validator.enabled: false`",
        )


@rule(
    "evaluate-without-smoke",
    ERROR,
    f"{_EVALUATE_KEYS} validators.playwright",
    bad=spec(f"eval: {CHECKLIST}\nvalidator:\n  enabled: true"),
    good=spec(EVALUATE_ON),
    traits=Trait.SKIPS_GRADING,
)
def evaluate_without_smoke(context: CheckContext) -> Hits:
    """EVALUATE is asked for, but SMOKE is off.

    EVALUATE uses the server that SMOKE starts. Without `validators.playwright` the harness skips EVALUATE, and the run
    passes on ASSERT alone. Neither the run nor the full `doctor` warns you.
    """
    settings = context.settings
    if settings.validator_on and settings.checklists and not settings.smoke_on:
        message = (
            "`validators.playwright` is not set, so EVALUATE is silently skipped and the run passes on ASSERT alone"
        )
        remedy = "set it to a smoke file, or run `harness-spec enable smoke`"
        yield Hit(context.recipe.nearest_node("validator"), message + _chain_cost_remark(context), remedy)


@rule(
    "chain-without-evaluate",
    ERROR,
    f"{_EVALUATE_KEYS} chainValidation.enabled",
    bad=spec(CHAIN_BLOCK),
    good=chain(),
    traits=Trait.SKIPS_GRADING,
)
def chain_without_evaluate(context: CheckContext) -> Hits:
    """CHAIN is on, but EVALUATE is not.

    CHAIN has no checks of its own: it gives the evaluator a test signer. Without EVALUATE it funds an account and
    grades nothing. The exception is a recipe whose deploy command runs, because the deploy is then the on-chain check.
    """
    settings = context.settings
    if settings.chain_on and not settings.validator_on and not settings.checklists and not settings.deploy_runs:
        message = "CHAIN is on without EVALUATE, so an account is funded but no transaction is graded"
        remedy = "set `chainValidation.enabled: false`, or run `harness-spec enable evaluate` if you want to pay for it"
        if settings.deploys and context.release.deploys_without_evaluator:
            message, remedy = f"{message}, and without SMOKE nothing is deployed", "run `harness-spec enable smoke`"
        elif settings.deploys:
            message += f", and on {context.release.version} nothing is deployed"
            remedy = f"move to {CURRENT.version}, which deploys with SMOKE alone, or pay for EVALUATE"
        yield Hit(context.recipe.nearest_node("chainValidation"), message, remedy)


@rule("unused-side-file", NOTE, bad=smoke("/tips") | spec("name: tip-jar"), good=smoke("/tips"))
def unused_side_file(context: CheckContext) -> Hits:
    """A smoke file or checklist is at its usual path, but the recipe does not name it.

    The harness has no default path for these two files. It uses them only if the recipe file names them.
    """
    settings = context.settings
    if settings.validator_on:
        return  # Another rule says which file EVALUATE lacks.
    key_by_unnamed_file = {} if settings.smoke_on else {SMOKE: "validators.playwright"}
    if not settings.checklists:
        key_by_unnamed_file.update(dict.fromkeys((CHECKLIST, OLD_CHECKLIST), settings.checklist_key))
    for path, key in key_by_unnamed_file.items():
        if context.kind(path) and not settings.is_faulty(key):
            if path == SMOKE:
                remedy = "to use it, run `harness-spec enable smoke`"
            else:
                remedy = "leave it, unless you want to pay for EVALUATE"
            yield Hit(Position(path), f"`{key}` does not name this file, so it is never used", remedy)
