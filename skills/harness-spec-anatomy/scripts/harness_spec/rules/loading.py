"""Rules about files that cannot be found, read or parsed, and recipes that do not load."""

from __future__ import annotations

from ..parsing import limits
from ..parsing.data_edits import Edit
from ..parsing.escaping import clip, code, format_list
from ..parsing.nodes import Position
from ..recipe.schema import CRASHES, REFUSED
from ..recipe.spec_keys import RETIRED, SPEC, STATIC
from ..releases.known_releases import SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, command, doctor, pinned, prd, required, spec
from ..rule_api.violation_hits import describe


def _has_no_recipe(context: CheckContext) -> bool:
    problem = context.recipe.spec.problem
    return bool(problem and problem.kind == "missing")


def _note_if_doctor_accepts(context: CheckContext, hit: Hit) -> Hit:
    """Return `hit`, lowered to a note if the real `doctor` accepts the recipe."""
    if not context.doctor.accepts:
        return hit
    return hit._replace(
        message=f"your `doctor` accepts the recipe, but in the modelled harness {hit.message}", severity=NOTE
    )


@rule(
    "no-recipe", ERROR, "", bad={SPEC: None}, good=spec("name: tip-jar"), traits=Trait.ANY_HARNESS | Trait.NEVER_IGNORED
)
def no_recipe(context: CheckContext) -> Hits:
    """There is no recipe file, or the file of that name belongs to another tool.

    Nothing was examined, and that is never a pass.
    """
    if _has_no_recipe(context):
        others = context.facts.other_recipes or list(filter(context.kind, [SUCCESSOR_FILE]))
        remedy = "run this in the project root, or create one with /create-harness-spec"
        if not context.release.has_recipes:
            remedy = f"hedera-harness 3.x needs {SUCCESSOR_FILE}, which /create-harness-spec writes"
        elif others:
            remedy = f"name the file to check, such as {code(others[-1])}"
        yield Hit(Position(context.recipe.spec.path), "there is no recipe file here", remedy)
    elif context.recipe.foreign:
        keys = format_list(context.recipe.spec.root.entries, 3)
        message = f"this is another tool's file and no recipe: its keys are {keys}"
        yield Hit(context.recipe.spec.root, message, "leave it as it is, and give a recipe another file name")


@rule(
    "missing-file", ERROR, bad=spec("prd: docs/brief.md"), good=spec("prd: docs/brief.md") | {"docs/brief.md": JOURNEY}
)
def missing_file(context: CheckContext) -> Hits:
    """A file of the recipe does not exist.

    The run stops at preflight. The PRD and both validators must exist even when the recipe file does not name them.
    Paths are relative to the parent of the folder that holds the recipe file.
    """
    for role, reference, file in context.recipe.parts:
        if not file.problem or file.problem.kind != "missing":
            continue
        if not reference.node and context.settings.is_faulty(reference.key):
            continue  # another rule reports the key's bad value
        if "\\" in reference.path:
            remedy = "write the path with `/`"
        elif context.settings.project_root.endswith(".harness"):
            remedy = "move the recipe file up into .harness/, since the project root is the parent of its folder"
        elif reference.node:
            remedy = "create it, or correct the path"
        else:
            remedy = f"create it, or name another with `{reference.key}`"
        default = "" if reference.node else "default "
        message = f"the {default}{role} {code(reference.path)} does not exist, so the run stops at preflight"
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
    """A file is not UTF-8 text, is not a regular file, or is past a limit.

    A validator path that is a folder crashes the run after generation; `static: ""` means the project root. What
    cannot be read cannot be checked, so it is never a pass.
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
                message = f"the {role} {code(part.path)} cannot be read: {part.problem.message}"
                yield Hit(reference.node or recipe.spec.root, message, part.problem.remedy)
    if max(len(context.settings.prds), len(context.settings.checklists)) > limits.MAX_INCREMENTS:
        message = f"there are more than {limits.MAX_INCREMENTS} increments, which is past the limit"
        yield Hit(recipe.at("prd"), message, "split the recipe")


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

    `doctor` opens no side file. A comment or trailing comma in a validator is first met after the first paid
    generation, and crashes the run. A broken checklist is handed to the evaluator as it is.
    """
    recipe = context.recipe
    outcomes = [(recipe.spec, REFUSED), (recipe.ignore_file, "no ignore in it is applied")]
    for file, outcome in outcomes:
        problem = file.problem
        if not problem or problem.kind != "syntax":
            continue
        if file is recipe.spec and context.doctor.accepts:
            message = f"`doctor` loads the file, but here it is {problem.message}, so nothing else was checked"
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
    for document, _, _ in context.recipe.keyed_files:
        if document.is_json and document.text.bom:
            outcome = "repair prompts cannot quote its assertions" if document in checklists else CRASHES
            yield Hit(
                Position(document.path),
                f"the file starts with a byte order mark (BOM), so {outcome}",
                "save it as UTF-8 without one",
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
    """The harness's loader refuses the recipe file.

    `doctor` names only the first such fault, with no line. This rule names them all. Where a real `doctor` accepts
    the recipe all the same, it has the last word and the finding becomes a note.
    """
    settings = context.settings
    for violation in settings.deviations:
        baseline_is_in_extend = (
            violation.key_path == ("baseline",) and violation.kind == "missing" and settings.root["extend"]["baseline"]
        )
        if violation.fault == REFUSED and not baseline_is_in_extend:
            yield _note_if_doctor_accepts(context, describe(context.recipe.spec, violation))
    for key, node, message, remedy in settings.refusals:
        if key not in RETIRED:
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
    """The recipe file holds no keys.

    It is empty, or its top level is a list or plain text. `doctor` calls this a missing `schemaVersion`.
    """
    root = context.recipe.spec.root
    if root and not root.entries:
        needed = [name for name, field in (context.settings.shape.keys or {}).items() if field.required]
        yield Hit(root, f"the file holds no keys, so {REFUSED}", f"write {format_list(needed, 8)}")


@rule(
    "retired-key",
    ERROR,
    bad=spec("skills: [hts]"),
    good=spec("schemaVersion: 2\nskills: [hts]") | pinned("1.2.2"),
    traits=Trait.NEVER_IGNORED | Trait.BAD_VALUE,
)
def retired_key(context: CheckContext) -> Hits:
    """The recipe uses `contract`, `extend`, `logging` or `skills`.

    Schema 3 refuses these four, whatever their value. `harness-spec migrate` rewrites them and keeps your comments.
    """
    for key, node, _, remedy in context.settings.refusals:
        if key in RETIRED:
            hit = Hit(node, f"schema 3 has retired `{key}`, so {REFUSED}", f"{remedy}, or run `harness-spec migrate`")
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
    """The real `doctor` refuses a recipe in which the model finds no load error.

    The installed harness has the last word on loading.
    """
    verdict = context.doctor
    if verdict.state == "failed" and context.settings.loads and context.versions.agree and not verdict.refuses_schema_3:
        message = f"`doctor` refuses the recipe: {clip(verdict.messages[0], 300).rstrip('.:')}"
        yield Hit(context.recipe.spec.root, message, "correct that, and check again")


@rule(
    "doctor-warning",
    WARNING,
    "spec doctor",
    bad=doctor("! recipe — spec.yaml loads with 1 warning(s)\\n      a new warning", 0),
    good=doctor("✔ recipe — spec.yaml (schema v3)", 0),
)
def doctor_warning(context: CheckContext) -> Hits:
    """The real `doctor` warns of something that no other rule reports.

    `doctor` exits 0 on a warning, and the run goes on without whatever it ignored.
    """
    if not context.doctor.accepts:
        return
    settings, root = context.settings, context.recipe.spec.root
    already_reported = {name for name in root.entries if not settings.shape.at((name,))}
    for warning in context.doctor.messages:
        _, about_unknown_keys, rest = warning.partition("ignoring unknown key(s): ")
        if not about_unknown_keys:
            yield Hit(root, f"`doctor` warns: {clip(warning, 300).rstrip('.')}", "correct that, and check again")
            continue
        for name in rest.partition(". If these")[0].rstrip(".").split(", "):
            if name not in already_reported and (root[name] or not already_reported):
                yield Hit(
                    root[name].head or root,
                    f"the installed harness ignores {code(name)}",
                    "remove it, or upgrade the harness",
                )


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

    No package manager can install from it, so the baseline fails, and commands cannot be checked against it.
    """
    for package in context.project.packages:
        problem, root = package.manifest.problem, package.manifest.root
        if problem and problem.kind != "missing":
            yield Hit(problem.place, f"{problem.message}, so no script can be checked or run", problem.remedy)
        elif root and root.type != "mapping":
            yield Hit(root, "the manifest is not a JSON object, so no script can be checked or run", "repair it")
        elif root["scripts"].value is not None and root["scripts"].type != "mapping":
            yield Hit(root["scripts"], "`scripts` is not a JSON object, so no script can be run", "repair it")


@rule(
    "path-not-relative",
    NOTE,
    bad=spec("prd: ../brief.md") | {"../brief.md": JOURNEY},
    good=spec("prd: docs/brief.md") | {"docs/brief.md": JOURNEY},
)
def path_not_relative(context: CheckContext) -> Hits:
    """A recipe's file is named by an absolute path, or lies outside the project.

    The harness accepts that, but the recipe then works on one machine only.
    """
    for role, reference, file in context.recipe.parts:
        if not file.problem and (reference.node.string.startswith("/") or reference.path.startswith("../")):
            message = f"the {role} is not named from the project root, so other checkouts will not find it"
            yield Hit(reference.node, message, "keep it under .harness/, and write a relative path")


@rule(
    "recipe-unchecked",
    NOTE,
    bad={".harness/other.yaml": "name: other\nbaseline: {}"},
    good={".harness/other.yaml": "a: 1"},
)
def recipe_unchecked(context: CheckContext) -> Hits:
    """The project has another recipe file, which this check did not read.

    A check takes one recipe file at a time. Name several to check them all.
    """
    if (others := context.facts.other_recipes) and context.recipe.spec.path == SPEC:
        remedy = f"run {code('harness-spec check ' + others[0])}"
        yield Hit(Position(others[0]), f"this check did not read {format_list(others)}, which is a recipe too", remedy)
