"""Rules about settings that have the right type but will not do what their author wants."""

from __future__ import annotations

import math
import re

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Node, format_key_path, js_trim
from ..parsing.yaml_reader import parse_plain_scalar
from ..recipe.gates import asserted_path
from ..recipe.spec_keys import COMMANDS, DEFAULT_SECRET_PATTERN, DEFAULT_SECRET_PATTERN_NAME, PRD, SPEC, STATIC
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, TWO_PRDS, command, package, pinned, prd, spec, static
from ..rule_api.violation_hits import edit_at


@rule("seed-ignored", WARNING, bad=spec("seed:\n  ref: main"), good=spec("templateMetadata:\n  name: blank"))
def seed_ignored(context: CheckContext) -> Hits:
    """The recipe has `seed`, which this harness ignores.

    The recipe loads with a warning, and nothing is cloned. The run works in the project that contains the recipe.
    """
    if context.settings.root["seed"] and not context.release.clones_seed:
        message = "the harness ignores `seed`, clones nothing and works in this project"
        yield Hit(
            context.recipe.nearest_node("seed"), message, "remove it, and keep the recipe in the app's own .harness/"
        )


_SEEDED_SPEC = f"""{{
  name: tip-jar,
  description: Let visitors see tips.,
  prd: {PRD},
  seed: {{repo: "%s", ref: main}},
  generator: {{provider: command, command: agent}},
  validators: {{static: {STATIC}, commands: {COMMANDS}}},
  requiredFiles: [],
  forbiddenFiles: [.env],
  logging: {{jsonl: runs/log.jsonl, notes: runs/notes.md}}
}}"""


def _seed_sample(repository: str) -> dict[str, str | None]:
    return pinned("1.1.1") | {SPEC: _SEEDED_SPEC % repository}


@rule("seed-not-cloneable", ERROR, bad=_seed_sample("acme/shop"), good=_seed_sample("https://github.com/acme/shop.git"))
def seed_not_cloneable(context: CheckContext) -> Hits:
    """`seed.repo` is not a repository's address or a folder.

    hedera-harness 1.1.x passes the value unchanged to `git clone`. Git does not understand the short form `OWNER/NAME`.
    """
    repository = context.settings.root["seed"]["repo"]
    is_short_form = re.fullmatch(r"\w[\w.-]*(?:/[\w.-]+){1,2}", repository.string)
    if context.settings.runs_in_clone and is_short_form and not context.kind(repository.string):
        message = f"git cannot clone {format_code(repository.string)}, so the run stops at once"
        yield Hit(repository, message, "write the repository's full address, or a folder's absolute path")


@rule("generator-override", WARNING, bad=spec("generator:\n  command: agent"), good=spec("agent: cursor"))
def generator_override(context: CheckContext) -> Hits:
    """A schema 3 recipe has `generator`.

    The harness uses it instead of the agent preset, so you do not get the preset's new flags when you upgrade. `agent`
    still selects the evaluator and the model names. If you need your own command, ignore this rule and give that as the
    reason.
    """
    if not context.release.older_keys and context.settings.root["generator"]["command"].string:
        message = "`generator` takes effect and replaces the agent preset's command, flags and time limit"
        yield Hit(
            context.recipe.nearest_node("generator"),
            message,
            "use `agent` instead, or ignore this rule with your reason",
        )


@rule(
    "description-missing", WARNING, "description", bad=spec('description: ""'), good=spec("description: Tips in HBAR.")
)
def description_missing(context: CheckContext) -> Hits:
    """The recipe has no `description`.

    The recipe loads without it. But it is one of the four keys of a complete recipe, and it tells people what a run is
    for.
    """
    if not js_trim(context.settings.root["description"].string):
        message = "the recipe has no `description`"
        yield Hit(
            context.recipe.nearest_node("description"), message, "add one sentence that says what the recipe builds"
        )


@rule("name-not-slug", NOTE, bad=spec("name: My Tip Jar"), good=spec("name: tip-jar"))
def name_not_slug(context: CheckContext) -> Hits:
    """`name` is not a slug.

    The harness names the run's branch after it, and keeps only `a-z0-9` and hyphens, up to 48 characters. Two different
    names can then give the same slug.
    """
    name = context.settings.written("name")
    slug = re.sub(r"[^a-z0-9]+", "-", name.string.lower()).strip("-")[:48] or "feature"
    if name and name.string != slug:
        yield Hit(
            name, f"the run's branch will be named after {format_code(slug)}", "use lower-case words joined by hyphens"
        )


@rule("attempts-range", ERROR, bad=spec("maxAttempts: 0"), good=spec("maxAttempts: 1"), traits=Trait.BAD_VALUE)
def attempts_range(context: CheckContext) -> Hits:
    """`maxAttempts` is not a whole number of 1 or more.

    The harness does not check this number. With 0 or less, it makes no attempt. It rounds a fraction up, and with
    `.inf` it has no limit. Those two cases are warnings.
    """
    node, attempts = context.settings.written("maxAttempts"), context.settings.attempts
    remedy = "write a whole number of 1 or more"
    if node and not attempts:
        yield Hit(node, "`maxAttempts` is not above 0, so the harness makes no attempt", remedy)
    elif node and (math.isinf(attempts) or attempts != node.value):
        outcome = "paid attempts never stop" if math.isinf(attempts) else f"{attempts} attempts are made"
        yield Hit(node, f"`maxAttempts` is not a whole number, so {outcome}", remedy, WARNING)


def _timeouts(context: CheckContext) -> list[Node]:
    """Return the node of every time limit that the harness reads."""
    root, smoke = context.settings.root, context.recipe.smoke.root
    holders = [recipe_command.entry for recipe_command in context.recipe.commands] + [
        root["generator"],
        smoke["defaults"],
    ]
    if root["validator"]["command"] and context.settings.validator_on:
        holders.append(root["validator"])
    return [holder["timeoutMs"] for holder in holders] + [smoke["defaults"]["hydrationTimeoutMs"]]


@rule(
    "timeout-too-short",
    ERROR,
    "commands? smoke?",
    bad=command("yarn build", ', "timeoutMs": 300'),
    good=command("yarn build", ', "timeoutMs": 300000'),
    traits=Trait.BAD_VALUE,
)
def timeout_too_short(context: CheckContext) -> Hits:
    """A `timeoutMs` is less than a second, or is text such as "5m".

    The unit is milliseconds, so the harness stops the command before it can finish.
    """
    for node in _timeouts(context):
        value = node.value
        if node.type == "string" and node.text is context.recipe.command_validator.text:
            value = parse_plain_scalar(node.string.strip())  # JavaScript turns "3000" into a number there
            value = value if type(value) in (int, float) else 0
        playwright_waits_for_ever = value == 0 and node.text is context.recipe.smoke.text
        if type(value) in (int, float) and not value >= 1000 and not playwright_waits_for_ever:
            message = f"a time limit of {format_code(node.source)} ends before the command can finish"
            yield Hit(node, message, "write a number of milliseconds, such as 300000 for five minutes")


_BASELINE = "baseline:\n  commands:\n    - {name: install, command: yarn install}\n    - %s"


@rule("empty-command", WARNING, bad=spec(_BASELINE % '""'), good=spec(_BASELINE % "yarn build"), traits=Trait.BAD_VALUE)
def empty_command(context: CheckContext) -> Hits:
    """One of the baseline's commands is an empty string.

    The recipe loads, so you see the problem only when the run starts.
    """
    baseline = context.settings.baseline
    key_path = ("baseline",) if baseline is context.settings.root["baseline"] else ("extend", "baseline")
    for index, entry in enumerate(baseline["commands"].items):
        if entry.type == "string" and not js_trim(entry.string):
            fix = edit_at(context.recipe.spec, "remove", (*key_path, "commands", index))
            yield Hit(entry, "this command is empty, so it proves nothing or stops the baseline", "remove it", fix=fix)


@rule(
    "repeated-increment", WARNING, bad=spec(f"prd: [{PRD}, {PRD}]"), good=spec(TWO_PRDS) | {".harness/next.md": JOURNEY}
)
def repeated_increment(context: CheckContext) -> Hits:
    """The same PRD is listed twice.

    Each entry is an increment with its own attempts, so you pay for the same feature twice.
    """
    seen = set()
    for reference in context.settings.prds:
        if reference.path in seen:
            message = f"{format_code(reference.path)} is already an increment, so it is built twice"
            yield Hit(reference.node, message, "remove one of the two entries")
        seen.add(reference.path)


@rule("restated-default", NOTE, bad=spec("maxAttempts: 3"), good=spec("maxAttempts: 2"))
def restated_default(context: CheckContext) -> Hits:
    """A key is set to its default value.

    Without such keys, a reader can see what you decided. `agent` is not reported, because its default depends on the
    harness version.
    """
    settings = context.settings
    # A 0 in a key path stands for the items of a list.
    defaults = {
        format_key_path(key_path): field.default
        for key_path, field in settings.shape.declared_keys()
        if field.default is not None and 0 not in key_path
    }
    defaults["forbiddenFiles"] = defaults["secretScan.failOnFiles"] = settings.default_forbidden_files
    defaults["constraints.forbiddenCommands"] = settings.default_forbidden_commands
    restated = [key for key, value in defaults.items() if settings.written(key) and settings.value(key) == value]
    restated = sorted(set(restated) - {"agent"}, key=lambda key: settings.written(key).start)
    if restated and context.release.has_defaults and settings.root["schemaVersion"]:
        message = f"the recipe only repeats the default of {format_list(restated, 8)}"
        yield Hit(context.recipe.nearest_node(restated[0]), message, "you can remove such keys")


@rule(
    "default-replaced",
    NOTE,
    bad=spec("forbiddenFiles: [keys.json]\nsecretScan:\n  failOnFiles: [keys.json]"),
    good=spec("secretScan:\n  failOnFiles: [keys.json]"),
)
def default_replaced(context: CheckContext) -> Hits:
    """Your own list leaves out entries of the default list.

    `forbiddenFiles`, `secretScan.failOnFiles` and `secretScan.patterns` replace their defaults. They do not add to
    them. A file is not reported if another list forbids it, or if the install creates it.
    """
    settings = context.settings
    if not context.release.has_defaults:
        return
    accounted_for = {
        *(gate.path for gate in context.recipe.gates if gate.kind == "forbidden"),
        *context.facts.created_by_install,
    }
    paths = map(asserted_path, settings.default_forbidden_files)
    lost = [path for path in paths if path not in accounted_for and not context.project.why_unknown(path)]
    for key in ("forbiddenFiles", "secretScan.failOnFiles"):
        if lost and settings.written(key):
            message = f"`{key}` replaces its default, so nothing forbids {format_list(lost)}"
            remedy = "add the missing paths to the list, unless you want to allow them"
            yield Hit(context.recipe.nearest_node(key), message, remedy, cause="files")
    patterns = settings.written("secretScan.patterns")
    kept_default = any(
        pattern.name == DEFAULT_SECRET_PATTERN_NAME or pattern.source == DEFAULT_SECRET_PATTERN
        for pattern in context.recipe.patterns
    )
    if patterns and not kept_default and not settings.is_faulty("secretScan.patterns.0"):
        message = f"`secretScan.patterns` replaces the default pattern, `{DEFAULT_SECRET_PATTERN_NAME}`"
        yield Hit(patterns.key_or_self, message, "to keep it, put your patterns in the static validator's `secretScan`")


@rule(
    "package-manager-undeclared",
    NOTE,
    "constraints.packageManager",
    bad=spec("constraints: {}"),
    good=spec("constraints:\n  packageManager: yarn@3.2.3"),
)
def package_manager_undeclared(context: CheckContext) -> Hits:
    """The prompt tells the generator not to use any package manager.

    Without `constraints.packageManager`, the prompt forbids `install` and `run` for all of yarn, npm and pnpm.
    """
    settings, project = context.settings, context.project
    if (
        context.release.has_defaults
        and not settings.package_manager
        and not settings.root["constraints"]["forbiddenCommands"]
    ):
        used = [tool for _, resolution in context.commands for tool in resolution.managers]
        candidates = set(project.managers or used)
        manager = project.declared_manager.partition("+")[0] or (*project.managers, *used, project.manager)[0]
        constraints, key_path = settings.root["constraints"], ("constraints", "packageManager")
        can_add_key = not constraints or (constraints.type == "mapping" and not constraints["packageManager"])
        fix = edit_at(context.recipe.spec, "set", key_path, manager) if can_add_key and len(candidates) == 1 else None
        message = "no known package manager is declared, so the prompt forbids all of yarn, npm and pnpm"
        remedy = f"set `constraints.packageManager` to {format_code(manager)}"
        yield Hit(context.recipe.nearest_node("constraints"), message, remedy, fix=fix)


_NPM_PROJECT = (
    spec("baseline:\n  commands:\n    - {name: install, command: npm install}\nconstraints:\n  packageManager: npm")
    | package('"packageManager": "npm@10.8.2"')
    | command("npm run build")
)


@rule(
    "prompt-says-yarn", NOTE, "PRD app", bad=_NPM_PROJECT, good=_NPM_PROJECT | prd(f"Use npm, not Yarn.\n\n{JOURNEY}")
)
def prompt_says_yarn(context: CheckContext) -> Hits:
    """The project uses npm or pnpm, and a PRD does not say so.

    The harness's prompt always tells the generator to use only Yarn. No setting of the recipe changes that sentence.
    """
    manager = context.settings.package_manager or "".join(context.project.managers[:1])
    if manager in ("npm", "pnpm") and not all(
        re.search(rf"\b{manager}\b", document.markdown.text.content) for document in context.recipe.prds
    ):
        message = f"the project uses {manager}, but the prompt always tells the generator to use Yarn"
        remedy = f"say in each PRD that the generator must use {manager}"
        yield Hit(context.recipe.nearest_node("constraints.packageManager"), message, remedy)


@rule(
    "empty-validator",
    WARNING,
    "static? commands?",
    bad=static(""),
    good=static('"textAssertions": [{"file": "README.md", "contains": ["Tips"]}]'),
)
def empty_validator(context: CheckContext) -> Hits:
    """A validator checks nothing.

    A static validator that is `{}` always passes, and so does a command validator with `"commands": []`. If the recipe
    has `requiredFiles`, an empty static validator is only a note.
    """
    recipe = context.recipe
    document = recipe.static
    checks = [gate.node for gate in recipe.gates] + [pattern.node for pattern in recipe.patterns]
    gated = any(node.text is document.text for node in checks)
    if document.root and not gated and not recipe.has_violations(document):
        severity = NOTE if context.settings.written("requiredFiles").items else WARNING
        message = "the static validator has no gate, so it always passes"
        yield Hit(document.root, message, "require a file that the feature delivers", severity)
    commands = recipe.command_validator.root["commands"]
    if commands.value == []:
        message = "the command validator has no command, so an app that does not build passes"
        yield Hit(commands, message, "add the build command")
