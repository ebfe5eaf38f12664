"""`new`: write a whole recipe from a brief and the project, and keep the brief."""

from __future__ import annotations

from ..checker.build_context import build_context
from ..parsing.escaping import format_list
from ..parsing.nodes import Document
from ..project.gate_commands import release_to_write
from ..recipe.init_skeleton import began_as_skeleton, is_untouched_skeleton
from ..recipe.kept_brief import brief_path, kept_briefs, merge_data_path, successor_brief_path
from ..recipe.model import Recipe
from ..recipe.spec_keys import COMMANDS, PRD, SPEC, STATIC
from ..releases.known_releases import CURRENT, SUCCESSOR, SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from .generate import chain_settings, hand_off
from .generate.brief import BRIEF_SHAPE
from .generate.brief_errors import errors_in_output, raise_if_any, schema_errors
from .generate.checklists import AssertionNumbers
from .generate.recipe_files import slug
from .generate.successor.files import put_specs
from .generate.time_limits import MeasuredSeconds
from .update.brief_mistakes import brief_mistakes, stages_of
from .update.merge_data import plain_text, write_merge_data
from .update.pairing import BriefVersion, assertion_places
from .update.render import Renderer
from .update.values import with_values
from .write.change import Change
from .write.editor.render_values import DEFAULT_INDENTS, block_lines
from .write.errors import EditError
from .write.generated_file import GeneratedFile, Policy, format_paths

_FORCE = "pass --force to replace it (uncommitted text is kept in a copy)"


def _overwrite_error(recipe: Recipe, paths: list[str]) -> EditError:
    if began_as_skeleton(recipe):
        remedy = "it came from `init`, but you may have edited it, so"
    elif recipe.usable and not recipe.spec.root["schemaVersion"]:
        remedy = "if this old recipe came with the template,"
    elif kept_briefs(recipe.files, recipe.spec.path):
        remedy = f"edit {brief_path(recipe.spec.path)} and run `harness-spec update`, or"
    else:
        remedy = "extend the recipe with `add-journey`, `add-increment`, `enable` or `set`, or"
    return EditError(f"{format_list(paths)} would be overwritten; {remedy} {_FORCE}")


def _prepare_to_replace(change: Change, context: CheckContext, paths: list[str], force: bool) -> None:
    """Refuse to replace files without `force`, apart from `init`'s unedited ones. List the files that become unused."""
    recipe, files = context.recipe, context.project.files
    skeleton = [recipe.spec.path, PRD, STATIC, COMMANDS] if is_untouched_skeleton(recipe) else []
    existing = [path for path in paths if files.kind(path) and path not in skeleton]
    if existing and not force:
        raise _overwrite_error(recipe, existing)
    if skeleton and PRD not in paths and files.kind(PRD):
        change.put(PRD, None)
        change.done.append(f"removed the placeholder {PRD}")
    unused = [part.reference.path for part in recipe.parts if part.reference.path not in (*paths, *skeleton)]
    if any(files.kind(path) for path in unused):
        change.left.append(f"the recipe no longer uses {format_list(unused)}")


def _require_app(context: CheckContext) -> None:
    """Raise EditError if the project has no usable package.json."""
    project = context.project
    problem = project.root.manifest.problem
    if not project.root.manifest.root.entries:
        why = problem.message if problem else "it holds no keys"
        init = f"`npx hedera-harness@{CURRENT.version} init` creates an app in an empty folder"
        raise EditError(f"a recipe needs an app, but there is no usable package.json here ({why}); {init}")


def _text_to_keep(brief: Document) -> str:
    """Return the brief as the user wrote it. JSON becomes YAML, which is easier to edit and can have comments."""
    if brief.root.style == "flow" and not brief.comments:
        return "\n".join([*block_lines(brief.root.plain(), DEFAULT_INDENTS), ""])
    return brief.text.bom + brief.text.content


def _brief_to_write(change: Change, path: str, brief: Document) -> list[GeneratedFile]:
    """Return the file that keeps the brief, or none if the brief is at that path already."""
    text = _text_to_keep(brief)
    if plain_text(change.files.content(path)) in (plain_text(text), plain_text(brief.text.content)):
        return []
    return [GeneratedFile(path, text)]


def _put_recipe(change: Change, context: CheckContext, files: list[GeneratedFile], force: bool) -> None:
    kept = [file.path for file in files if file.policy is Policy.WRITE_ONCE and change.files.kind(file.path)]
    _prepare_to_replace(change, context, [file.path for file in files if file.path not in kept], force)
    for file in files:
        if file.path in kept:
            change.done.append(f"kept {file.path}")
        elif file.policy is Policy.REFRESH:
            change.put(file.path, file.text)
        else:
            change.create(file.path, file.text)
    if refreshed := [file.path for file in files if file.policy is Policy.REFRESH]:
        change.done.append(f"wrote {format_paths(refreshed)}")


def _put_successor_files(change: Change, files: list[GeneratedFile], force: bool) -> None:
    """Write `harness.yaml` unless it exists, since all features share it, and the files in `specs/`."""
    texts = {file.path: file.text for file in files}
    commands = texts.pop(SUCCESSOR_FILE, "")
    if change.files.kind(SUCCESSOR_FILE):
        change.done.append(f"kept {SUCCESSOR_FILE}")
    else:
        change.create(SUCCESSOR_FILE, commands)
    put_specs(change, texts, force, f"choose another `name`, or {_FORCE}")


def new(change: Change, written: Document, force: bool, schema: int | None, measured: MeasuredSeconds) -> None:
    """Write a recipe from a brief. With `force`, replace the files that exist."""
    if schema and change.location.spec == SUCCESSOR_FILE:
        change.switch_recipe_file(SPEC)
    context = build_context(change.location)
    _require_app(context)
    filled = with_values(written)
    raise_if_any(schema_errors(filled, BRIEF_SHAPE))
    release = SUCCESSOR if context.on_successor and not schema else release_to_write(context.versions.harness, schema)
    if release.has_recipes and context.recipe.foreign:
        raise EditError(f"{context.recipe.spec.path} is another tool's file; name another recipe file with --root")
    raise_if_any(brief_mistakes(filled.root, context, release, first_time=True))

    brief, path = BriefVersion(written.root.plain(), filled.root.plain()), brief_path(change.location.spec)
    if not release.has_recipes:
        change.switch_recipe_file(SUCCESSOR_FILE)
        path = successor_brief_path(slug(brief.filled["name"], "feature"))
    renderer = Renderer(change.location, release, measured, facts={})
    files, data = renderer.render(brief, AssertionNumbers([None] * len(assertion_places(brief.written)), last=0))
    files += _brief_to_write(change, path, written)
    if release.has_recipes:
        _put_recipe(change, context, files, force)
    else:
        _put_successor_files(change, files, force)
    write_merge_data(change, path, data)
    change.done.append(
        f"wrote {merge_data_path(path)}; to change the recipe, edit {path} and run `harness-spec update`"
    )
    change.done += renderer.draft.done
    change.left += renderer.draft.left
    if release.has_recipes:
        if "CHAIN" in stages_of(brief.filled):
            chain_settings.prepare_project(change)
        hand_off.list_steps_before_run(change)
    raise_if_any(errors_in_output(change, filled))
