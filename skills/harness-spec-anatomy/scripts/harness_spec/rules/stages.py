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

    EVALUATE needs both `eval` and `validator.enabled: true`. With only the first the run passes with no assertion
    graded, and the generator is still shown the checklist.
    """
    settings, key = context.settings, context.settings.checklist_key
    if settings.checklists and not settings.validator_on:
        message = f"`{key}` is set but `validator.enabled` is not true, so no assertion is graded"
        message += _chain_cost_remark(context)
        also = "" if settings.smoke_on else " and `validators.playwright`"
        yield Hit(
            context.recipe.at(key),
            message,
            f"to pay for grading, set `validator.enabled: true`{also}; else remove `{key}`",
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
            context.recipe.at("validator"), message, f"name a checklist with `{key}`, or set `validator.enabled: false`"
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

    EVALUATE borrows SMOKE's server. Without `validators.playwright` it is skipped without a word, even by the full
    `doctor`, and the run passes on ASSERT alone.
    """
    settings = context.settings
    if settings.validator_on and settings.checklists and not settings.smoke_on:
        message = (
            "`validators.playwright` is not set, so EVALUATE is silently skipped and the run passes on ASSERT alone"
        )
        remedy = "name a smoke file there, or run `harness-spec enable smoke`"
        yield Hit(context.recipe.at("validator"), message + _chain_cost_remark(context), remedy)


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

    CHAIN has no checks of its own: it hands the evaluator a test signer. Alone it funds an account and grades nothing,
    unless a deploy command runs, which is then the on-chain check.
    """
    settings = context.settings
    if settings.chain_on and not settings.validator_on and not settings.checklists and not settings.deploy_runs:
        message = "CHAIN is on without EVALUATE, so an account is funded but no transaction is graded"
        remedy = (
            "set `chainValidation.enabled: false`, or, if you mean to pay for it, run `harness-spec enable evaluate`"
        )
        if settings.deploys and context.release.deploys_without_evaluator:
            message, remedy = f"{message}, and without SMOKE nothing is deployed", "run `harness-spec enable smoke`"
        elif settings.deploys:
            message += f", and on {context.release.version} nothing is deployed"
            remedy = f"move to {CURRENT.version}, which deploys with SMOKE alone, or pay for EVALUATE"
        yield Hit(context.recipe.at("chainValidation"), message, remedy)


@rule("unused-side-file", NOTE, bad=smoke("/tips") | spec("name: tip-jar"), good=smoke("/tips"))
def unused_side_file(context: CheckContext) -> Hits:
    """A smoke file or checklist lies at its usual path, but the recipe does not name it.

    These two files have no default, so they are never used.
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
                remedy = "leave it, unless you mean to pay for EVALUATE"
            yield Hit(Position(path), f"`{key}` does not name this file, so it is never used", remedy)
