"""Copy to the kept brief the settings that it shares with the recipe file and the smoke file."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ...parsing.nodes import KeyPath, Node
from ...recipe.kept_brief import kept_briefs
from ...recipe.model import Recipe
from ..generate.brief import BRIEF_SHAPE, default_of
from ..shared_steps.change_copy import edited_copy
from ..shared_steps.setting_files import find_setting
from ..write.change import Change
from .apply import open_brief, take_in_place_form, update_from_brief
from .editor import BriefEditor

_FUNDING: KeyPath = ("chain", "funding_hbar")
# For each key of the brief, the key that `new` writes from it.
_IN_RECIPE_FILE: dict[KeyPath, KeyPath] = {
    ("name",): ("name",),
    ("description",): ("description",),
    ("agent",): ("agent",),
    ("max_attempts",): ("maxAttempts",),
    ("forbidden_workspaces",): ("constraints", "forbiddenWorkspaces"),
    _FUNDING: ("chainValidation", "fundingHbar"),
}
_IN_SMOKE_FILE: dict[KeyPath, KeyPath] = {
    ("server",): ("server", "command"),
    ("fail_on_console_error",): ("defaults", "failOnConsoleError"),
}
_DEPLOY: KeyPath = ("chain", "deploy")


def _deploy_commands(spec: Node) -> list[Any]:
    """Return the deploy commands with the keys that a brief can give."""
    commands = spec["chainValidation"]["deploy"]["commands"].items
    return [{key: entry[key].string for key in ("name", "command") if entry[key].string} for entry in commands]


def _shared_settings(recipe: Recipe) -> dict[KeyPath, Any]:
    """Return the recipe's value for each key of the brief that is a setting. It is None if the key is not written."""
    spec = recipe.spec.root
    found = {key: spec.follow(key_path).plain() for key, key_path in _IN_RECIPE_FILE.items()}
    if recipe.settings.agent != default_of(BRIEF_SHAPE, "agent"):  # an older harness has another default
        found[("agent",)] = recipe.settings.agent
    if recipe.smoke.root:
        found.update({key: recipe.smoke.root.follow(key_path).plain() for key, key_path in _IN_SMOKE_FILE.items()})
    if spec["chainValidation"]:
        # Without `funding_hbar`, the estimate would be written again.
        found[_FUNDING] = found[_FUNDING] or default_of(recipe.settings.shape, "chainValidation.fundingHbar")
        found[_DEPLOY] = _deploy_commands(spec)
        found["chain", "env_vars"] = spec["chainValidation"]["expose"]["envVars"].plain() or []
    return found


def _changed_settings(before: Recipe, after: Recipe) -> dict[KeyPath, Any]:
    """Return the shared settings that differ in `after`. A brief must have a description, so that is never removed."""
    old, new = _shared_settings(before), _shared_settings(after)
    changed = {key: value for key, value in new.items() if value != old.get(key, value)}
    return {key: value for key, value in changed.items() if value or key != ("description",)}


def _copy_settings(brief: BriefEditor, settings: dict[KeyPath, Any]) -> None:
    """Write these settings into the brief. None removes one."""
    for key_path, value in settings.items():
        if value is None:
            brief.remove(key_path)
        else:
            brief.set(key_path, value)
    if _DEPLOY in settings:  # `tags` is only for the deploy command that `new` chooses
        brief.remove(("chain", "tags"))


def change_setting(change: Change, key: str, edit: Callable[[Change], None]) -> None:
    """Apply `edit`, which sets or unsets `key`. If the kept brief holds that setting too, change it there."""
    before = change.context()
    if not before.release.has_recipes or not kept_briefs(change.files, change.location.spec):
        edit(change)
        return
    in_place = edited_copy(change, edit)
    settings = _changed_settings(before.recipe, in_place.context().recipe)
    if not settings or not (brief := open_brief(change)):
        take_in_place_form(change, in_place)
        return
    key_path = find_setting(before, key).key_path
    in_place = edited_copy(change, edit)  # again, because the user's own changes to the brief are applied now
    _copy_settings(brief, settings)
    change.done += [*in_place.done, f"{brief.path} has the same setting"]
    brief_says_all = key_path in (*_IN_RECIPE_FILE.values(), *_IN_SMOKE_FILE.values())
    update_from_brief(brief, in_place, same_order=True, in_place_paths=() if brief_says_all else in_place.pending)
