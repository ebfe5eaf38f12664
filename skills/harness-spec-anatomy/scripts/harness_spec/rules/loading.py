"""Rules about files that cannot be found, read or parsed, and recipes that do not load."""

from __future__ import annotations

from ..parsing import limits
from ..parsing.data_edits import Edit
from ..parsing.escaping import clip, format_code, format_list
from ..parsing.nodes import Position
from ..recipe.schema import CRASHES, REFUSED
from ..recipe.spec_keys import RETIRED_KEYS, SPEC, STATIC
from ..releases.known_releases import SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, command, doctor, pinned, prd, required, spec
from ..rule_api.violation_hits import hit_for_violation
from .remedy_commands import check_command, migrate_command


def _has_no_recipe(context: CheckContext) -> bool:
    problem = context.recipe.spec.problem
    return bool(problem and problem.kind == "missing")


def _note_if_doctor_accepts(context: CheckContext, hit: Hit) -> Hit:
    """Return `hit`, lowered to a note if the real `doctor` accepts the recipe."""
    if not context.doctor.accepts:
        return hit
    return hit._replace(
        message=f"your `doctor` accepts the recipe, but our model of the harness says that {hit.message}", severity=NOTE
    )


@rule(
    "no-recipe", ERROR, "", bad={SPEC: None}, good=spec("name: tip-jar"), traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED
)
def no_recipe(context: CheckContext) -> Hits:
    """There is no recipe file, or the file with that name belongs to another tool.

    Nothing was checked, so the result cannot be a pass.
    """
    if _has_no_recipe(context):
        others = context.facts.other_recipes or list(filter(context.kind, [SUCCESSOR_FILE]))
        remedy = "run this in the project root, or create one with /create-harness-spec"
        if not context.release.has_recipes:
            remedy = f"hedera-harness 3.x needs {SUCCESSOR_FILE}, which /create-harness-spec writes"
        elif others:
            remedy = f"name the file to check: run {check_command(others[-1])}"
        yield Hit(Position(context.recipe.spec.path), "there is no recipe file here", remedy)
    elif context.recipe.foreign:
        keys = format_list(context.recipe.spec.root.entries, 3)
        message = f"this is another tool's file, not a recipe: its keys are {keys}"
        remedy = "leave this file as it is, and use another file name for the recipe"
        yield Hit(context.recipe.spec.root, message, remedy)


@rule(
    "missing-file", ERROR, bad=spec("prd: docs/brief.md"), good=spec("prd: docs/brief.md") | {"docs/brief.md": JOURNEY}
)
def missing_file(context: CheckContext) -> Hits:
    """A file that the recipe needs does not exist.

    The run stops at preflight. The PRD and both validators must exist, even if the recipe file does not name them.
    Paths start at the project root, which is the parent of the recipe file's folder.
    """
    for role, reference, file in context.recipe.parts:
        if not file.problem or file.problem.kind != "missing":
            continue
        if not reference.node and context.settings.is_faulty(reference.key):
            continue  # another rule reports the key's bad value
        if "\\" in reference.path:
            remedy = "write the path with `/`"
        elif context.settings.project_root.endswith(".harness"):
            remedy = "move the recipe file up into .harness/, because the parent of its folder is the project root"
        elif reference.node:
            remedy = "create it, or correct the path"
        else:
            remedy = f"create it, or name another file with `{reference.key}`"
        default = "" if reference.node else "default "
        message = f"the {default}{role} {format_code(reference.path)} does not exist, so the run stops at preflight"
        yield Hit(reference.node or context.recipe.spec.root, message, remedy)


@rule(
    "unreadable-file",
    ERROR,
    "",
    bad=spec('validators:\n  static: ""'),
    good=prd(JOURNEY),
    traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED | Trait.BAD_VALUE | Trait.ABOUT_WHOLE_FILE,
)
def unreadable_file(context: CheckContext) -> Hits:
    """A file is not UTF-8 text, is not a regular file, or is over a limit.

    If a validator's path is a folder, the run crashes after generation. `static: ""` names a folder too: the project
    root. A file that cannot be read cannot be checked, so the result cannot be a pass.
    """
    recipe = context.recipe
    for file in (recipe.spec, recipe.ignore_file):
        if file.problem and file.problem.kind == "unreadable":
            yield Hit(file.problem.place, file.problem.message, file.problem.remedy)
    for role, reference, part in recipe.parts:
        if part.problem and part.problem.kind == "unreadable":
            if context.kind(part.path) == "file":
                yield Hit(part.problem.place, part.problem.message, part.problem.remedy)
            else:
                message = f"the {role} {format_code(part.path)} cannot be read: {part.problem.message}"
                yield Hit(reference.node or recipe.spec.root, message, part.problem.remedy)
    if max(len(context.settings.prds), len(context.settings.checklists)) > limits.MAX_INCREMENTS:
        message = f"there are more than {limits.MAX_INCREMENTS} increments, which is over the limit"
        yield Hit(recipe.nearest_node("prd"), message, "split the recipe")


@rule(
    "syntax-error",
    ERROR,
    "",
    bad={STATIC: '{"textAssertions": [],}'},
    good=required("README.md"),
    traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED,
)
def syntax_error(context: CheckContext) -> Hits:
    """A file is not valid YAML 1.2, or not strict JSON.

    `doctor` opens only the recipe file. The harness first reads a validator after the first paid generation, and a
    comment or a trailing comma in it crashes the run. The harness gives a broken checklist to the evaluator as it is.
    """
    recipe = context.recipe
    outcomes = [(recipe.spec, REFUSED), (recipe.ignore_file, "none of its ignores is applied")]
    for file, outcome in outcomes:
        problem = file.problem
        if not problem or problem.kind != "syntax":
            continue
        if file is recipe.spec and context.doctor.accepts:
            message = f"`doctor` loads the file, but we find it {problem.message}, so nothing else was checked"
            yield Hit(problem.place, message, problem.remedy, WARNING)
        else:
            yield Hit(problem.place, f"{problem.message}, so {outcome}", problem.remedy)
    for _, reference, part in recipe.parts:
        if part.problem and part.problem.kind == "syntax":
            is_checklist = reference in context.settings.checklists
            outcome = "the evaluator gets it unchecked" if is_checklist else CRASHES
            yield Hit(part.problem.place, f"{part.problem.message}, so {outcome}", part.problem.remedy)


_VALID_STATIC = '{"fileAssertions": {"required": ["README.md"]}}'


@rule("json-bom", ERROR, bad={STATIC: "\ufeff" + _VALID_STATIC}, good={STATIC: _VALID_STATIC})
def json_bom(context: CheckContext) -> Hits:
    """A JSON file starts with a byte order mark.

    Some Windows editors add this invisible character, and `JSON.parse` refuses it.
    """
    checklists = [checklist.document for checklist in context.recipe.checklists]
    for document, _, _ in context.recipe.validated_files:
        if document.is_json and document.text.bom:
            outcome = "repair prompts cannot quote its assertions" if document in checklists else CRASHES
            message = f"the file starts with a byte order mark (BOM), so {outcome}"
            remedy = "save the file as UTF-8 without a BOM"
            yield Hit(
                Position(document.path),
                message,
                remedy,
                WARNING if document in checklists else ERROR,
                Edit(document.path, "drop-bom"),
            )


@rule(
    "load-error",
    ERROR,
    bad=spec("agent: codex"),
    good=spec("agent: cursor"),
    traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED | Trait.BAD_VALUE,
)
def load_error(context: CheckContext) -> Hits:
    """The harness refuses to load the recipe file.

    `doctor` reports only the first problem, without a line number. This rule reports all of them. If your installed
    `doctor` accepts the recipe, its answer counts and the finding becomes a note.
    """
    settings = context.settings
    for violation in settings.violations:
        baseline_is_in_extend = (
            violation.key_path == ("baseline",) and violation.kind == "missing" and settings.root["extend"]["baseline"]
        )
        if violation.fault == REFUSED and not baseline_is_in_extend:
            yield _note_if_doctor_accepts(context, hit_for_violation(context.recipe.spec, violation))
    for key, node, message, remedy in settings.refusals:
        if key not in RETIRED_KEYS:
            yield _note_if_doctor_accepts(context, Hit(node, f"{message}, so {REFUSED}", remedy))


@rule(
    "empty-recipe",
    ERROR,
    "",
    bad=spec("# nothing yet"),
    good=spec("name: tip-jar"),
    traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED,
)
def empty_recipe(context: CheckContext) -> Hits:
    """The recipe file has no keys.

    The file is empty, or its top level is a list or plain text. `doctor` reports this as a missing `schemaVersion`.
    """
    root = context.recipe.spec.root
    if root and not root.entries:
        needed = [name for name, field in (context.settings.shape.keys or {}).items() if field.required]
        yield Hit(root, f"the file has no keys, so {REFUSED}", f"write {format_list(needed, 8)}")


@rule(
    "retired-key",
    ERROR,
    bad=spec("skills: [hts]"),
    good=spec("schemaVersion: 2\nskills: [hts]") | pinned("1.2.2"),
    traits=Trait.NEVER_IGNORED | Trait.BAD_VALUE,
)
def retired_key(context: CheckContext) -> Hits:
    """The recipe uses `contract`, `extend`, `logging` or `skills`.

    Schema 3 refuses these four keys, with any value. `harness-spec migrate` rewrites them and keeps your comments.
    """
    for key, node, _, remedy in context.settings.refusals:
        if key in RETIRED_KEYS:
            hit = Hit(
                node, f"schema 3 has retired `{key}`, so {REFUSED}", f"{remedy}, or run {migrate_command(context)}"
            )
            yield _note_if_doctor_accepts(context, hit)


@rule(
    "doctor-refusal",
    ERROR,
    "spec doctor",
    bad=doctor("✘ recipe — spec.yaml is refused for a new reason", 1),
    good=doctor("✔ recipe — spec.yaml (schema v3)", 0),
    traits=Trait.NEVER_IGNORED,
)
def doctor_refusal(context: CheckContext) -> Hits:
    """The installed `doctor` refuses the recipe, although no other rule finds a load error.

    The installed harness decides whether a recipe loads.
    """
    verdict = context.doctor
    if verdict.state == "failed" and context.settings.loads and context.versions.agree and not verdict.refuses_schema_3:
        message = f"`doctor` refuses the recipe: {clip(verdict.messages[0], 300).rstrip('.:')}"
        yield Hit(context.recipe.spec.root, message, "fix what `doctor` reports, and check again")


@rule(
    "doctor-warning",
    WARNING,
    "spec doctor",
    bad=doctor("! recipe — spec.yaml loads with 1 warning(s)\\n      a new warning", 0),
    good=doctor("✔ recipe — spec.yaml (schema v3)", 0),
)
def doctor_warning(context: CheckContext) -> Hits:
    """The installed `doctor` gives a warning that no other rule reports.

    `doctor` exits with status 0 after a warning, and the run continues without the part that the harness ignored.
    """
    if not context.doctor.accepts:
        return
    settings, root = context.settings, context.recipe.spec.root
    already_reported = {name for name in root.entries if not settings.shape.at((name,))}
    for warning in context.doctor.messages:
        _, about_unknown_keys, rest = warning.partition("ignoring unknown key(s): ")
        if not about_unknown_keys:
            message = f"`doctor` warns: {clip(warning, 300).rstrip('.')}"
            yield Hit(root, message, "fix what `doctor` reports, and check again")
            continue
        for name in rest.partition(". If these")[0].rstrip(".").split(", "):
            if name not in already_reported and (root[name] or not already_reported):
                message = f"the installed harness ignores {format_code(name)}"
                yield Hit(root[name].key_or_self or root, message, "remove it, or upgrade the harness")


@rule(
    "broken-manifest",
    ERROR,
    "app",
    bad={"package.json": '{"name": "app",}'},
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS,
)
def broken_manifest(context: CheckContext) -> Hits:
    """A `package.json` cannot be read.

    No package manager can install from it, so the baseline fails. The recipe's commands cannot be checked against it
    either.
    """
    for package in context.project.packages:
        problem, root = package.manifest.problem, package.manifest.root
        if problem and problem.kind != "missing":
            yield Hit(problem.place, f"{problem.message}, so no script can be checked or run", problem.remedy)
        elif root and root.type != "mapping":
            message = "the file is not a JSON object, so no script can be checked or run"
            yield Hit(root, message, "make it a JSON object")
        elif root["scripts"].value is not None and root["scripts"].type != "mapping":
            message = "`scripts` is not a JSON object, so no script can be run"
            yield Hit(root["scripts"], message, "make it an object of script names and commands")


@rule(
    "path-not-relative",
    NOTE,
    bad=spec("prd: ../brief.md") | {"../brief.md": JOURNEY},
    good=spec("prd: docs/brief.md") | {"docs/brief.md": JOURNEY},
)
def path_not_relative(context: CheckContext) -> Hits:
    """The recipe names a file by an absolute path, or a file outside the project.

    The harness accepts this, but the recipe then works only on your machine.
    """
    for role, reference, file in context.recipe.parts:
        if not file.problem and (reference.node.string.startswith("/") or reference.path.startswith("../")):
            message = f"the path of the {role} is absolute or leaves the project, so other checkouts will not find it"
            yield Hit(reference.node, message, "keep the file under .harness/, and write a relative path")


@rule(
    "recipe-unchecked",
    NOTE,
    bad={".harness/other.yaml": "name: other\nbaseline: {}"},
    good={".harness/other.yaml": "a: 1"},
)
def recipe_unchecked(context: CheckContext) -> Hits:
    """The project has another recipe file, which this check did not read.

    By default, `harness-spec check` reads one recipe file. To check several, name them all in the command.
    """
    if (others := context.facts.other_recipes) and context.recipe.spec.path == SPEC:
        remedy = f"run {check_command(others[0])}"
        yield Hit(Position(others[0]), f"this check did not read {format_list(others)}, which is a recipe too", remedy)
