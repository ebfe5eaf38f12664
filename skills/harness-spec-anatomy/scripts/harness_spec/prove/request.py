"""What the user asks of a proof, and the requests that are refused before anything runs."""

from __future__ import annotations

from typing import NamedTuple

from ..checker.build_context import RecipeLocation
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import BASELINE, EVALUATE, Stage
from .reference import CannotProve


class Request(NamedTuple):
    location: RecipeLocation
    patch: str | None = None
    ref: str | None = None
    in_place: bool = False
    doctor: bool = True
    fakes: tuple[str, ...] = ()  # patch files
    built: bool = False  # today's tree already has the feature
    increment: int | None = None
    only: tuple[Stage, ...] = ()
    keep: bool = False
    evaluate: bool = False
    sketches: tuple[str, ...] = ()  # a page, a contract, or both

    @property
    def has_reference(self) -> bool:
        return self.patch is not None or self.ref is not None

    def runs(self, stage: Stage) -> bool:
        """Return whether the proof runs a stage. Every stage needs the baseline, so that always runs."""
        if stage == EVALUATE and not self.evaluate:
            return False
        return stage == BASELINE or not self.only or stage in self.only

    def increment_number(self, context: CheckContext) -> int:
        """Return the increment to grade. A run starts with the first, and a built app or a sketch has them all."""
        return self.increment or (max(1, len(context.recipe.increments)) if self.built or self.sketches else 1)


def require_consistent_flags(request: Request) -> None:
    """Raise CannotProve if two flags contradict each other."""
    uses_app = request.has_reference or any(
        (request.fakes, request.built, request.only, request.keep, request.in_place, request.evaluate)
    )
    conflicts = {
        "--sketch runs the acceptance tests alone, so it takes none of --patch, --ref, --fake, --built, --only, "
        "--keep, --in-place and --evaluate": bool(request.sketches) and uses_app,
        "give one reference: --patch or --ref": request.patch is not None and request.ref is not None,
        "--built grades today's tree, so it takes no --patch or --ref": request.built and request.has_reference,
        "--keep keeps a copy, so it cannot be used with --in-place": request.keep and request.in_place,
        "--evaluate works in a copy, so it cannot be used with --in-place": request.evaluate and request.in_place,
        "--only evaluate starts a paid agent, so it also needs --evaluate": EVALUATE in request.only
        and not request.evaluate,
        "--only leaves out EVALUATE; add `--only evaluate`, or drop --evaluate": request.evaluate
        and not request.runs(EVALUATE),
    }
    for message, applies in conflicts.items():
        if applies:
            raise CannotProve(message)


def require_fitting_recipe(request: Request, context: CheckContext) -> None:
    """Raise CannotProve if the recipe cannot be proved as requested."""
    if any("\0" in command.node.string for command in context.recipe.commands):
        raise CannotProve("a command of the recipe holds a NUL character, which no shell can be given")
    count = len(context.recipe.increments)
    if request.increment is not None and not 1 <= request.increment <= count:
        raise CannotProve(f"there is no increment {request.increment}; the recipe has {count}, counted from 1")
    if request.evaluate and not context.release.has_recipes:
        raise CannotProve("--evaluate needs `hedera-harness validate-semantic`, which 3.x does not have")
    if request.evaluate and not context.settings.evaluate_on:
        raise CannotProve("EVALUATE is off in this recipe; to turn it on, run `harness-spec enable evaluate`")
