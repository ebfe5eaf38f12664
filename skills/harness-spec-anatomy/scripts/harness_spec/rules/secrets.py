"""Rules about the patterns of the secret scan, and about secrets in the project or the recipe."""

from __future__ import annotations

import re

from ..parsing import limits
from ..parsing.escaping import format_code
from ..parsing.nodes import Position
from ..project.secret_scanner import PATTERN_SECONDS
from ..recipe.schema import CRASHES
from ..recipe.spec_keys import DEFAULT_SECRET_PATTERN
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import parents_and_path, paths_the_feature_may_remove
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Trait
from ..rule_api.name_checks import is_glob
from ..rule_api.registry import rule
from ..rule_api.sample_builders import command, pattern, spec

# Syntax that JavaScript reads differently: a pattern that finds it, what it means there, and the remedy.
_MISREADINGS = (
    (r"\\[AZz]", "is a plain letter in JavaScript", "use `^` or `$`"),
    (r"\\[pP]\{", "is plain text without the flag u", "list the characters in brackets"),
    (r"\\[hHQERK]", "is a plain letter in JavaScript", "write it in JavaScript's syntax"),
    (r"\{,\d+\}", "is plain text in JavaScript", "give the lower bound, as in `{0,3}`"),
    (r"\[:[a-z]+:\]", "is not a character class in JavaScript", "list the characters, as in `[0-9a-f]`"),
    ("\x08", "is a backspace, made by `\\b` in double quotes", "write two backslashes, or use single quotes in YAML"),
    (r"\\\\[sdw][*+?{]", "matches a real backslash", "write one backslash: single quotes need no escaping"),
)
# One group for each misreading. The last alternative skips other escapes, so that `\\A` is not read as `\A`.
_ANY_MISREADING = "|".join(f"({syntax})" for syntax, _, _ in _MISREADINGS) + r"|\\."
_FAKE_KEY = "PRIVATE_KEY=" + "0" * 64


@rule(
    "pattern-invalid",
    ERROR,
    "static? node",
    bad=pattern("(?i)api_key="),
    good=pattern("(?<name>API_KEY)="),
    traits=Trait.BAD_VALUE,
)
def pattern_invalid(context: CheckContext) -> Hits:
    """JavaScript cannot compile a secret pattern.

    The recipe loads, but the run crashes after the first paid generation. `(?i)`, `(?P<name>...)` and `a++` work only
    in other languages. The rule uses `node` to compile the pattern, and is skipped if `node` is not installed.
    """
    for index, secret_pattern in enumerate(context.recipe.patterns):
        if len(secret_pattern.source) > limits.MAX_PATTERN_LENGTH:
            message = f"the pattern has more than {limits.MAX_PATTERN_LENGTH:,} characters, which is over the limit"
            yield Hit(secret_pattern.node, message, "split it into several patterns")
        elif reason := context.scan_result.invalid.get(index):
            message = f"JavaScript cannot compile pattern {format_code(secret_pattern.name)} ({reason}), so {CRASHES}"
            flag_remedy = (
                "you cannot set a flag to ignore case, so list both cases, as in `[Kk][Ee][Yy]`"
                if "(?i" in secret_pattern.source
                else ""
            )
            yield Hit(secret_pattern.node, message, flag_remedy or "write it in JavaScript's syntax")


@rule(
    "pattern-misread",
    WARNING,
    "static?",
    bad=pattern(r"\AAPI_KEY="),
    good=pattern("^API_KEY="),
    traits=Trait.BAD_VALUE | Trait.SKIPS_GRADING,
)
def pattern_misread(context: CheckContext) -> Hits:
    r"""A secret pattern compiles, but means something else in JavaScript.

    JavaScript reads `\A`, `\Z`, `\p{L}`, `{,3}`, `[[:xdigit:]]` and `/.../i` as plain text, so the scan misses the
    secret.
    """
    for index, secret_pattern in enumerate(context.recipe.patterns):
        if not secret_pattern.node or index in context.scan_result.invalid:
            continue
        if re.fullmatch(r"/.+/[gimsu]*", secret_pattern.source) and not re.fullmatch(
            r"[\w/-]+/", secret_pattern.source
        ):
            message = "the harness reads the slashes and flags as text, so the scan misses the secret"
            yield Hit(secret_pattern.node, message, "write only the part between the slashes")
            continue
        if found := next(
            (match for match in re.finditer(_ANY_MISREADING, secret_pattern.source) if match.lastindex), None
        ):
            _, meaning, remedy = _MISREADINGS[(found.lastindex or 1) - 1]
            yield Hit(secret_pattern.node, f"{format_code(found[0])} {meaning}, so the scan misses the secret", remedy)


@rule("pattern-matches-everything", ERROR, "static? node", bad=pattern("API_KEY|"), good=pattern("API_KEY|TOKEN"))
def pattern_matches_everything(context: CheckContext) -> Hits:
    """A secret pattern matches every file.

    Every attempt then fails. The usual cause is an empty alternative, or a pattern in which every part is optional.
    """
    for index in context.scan_result.everything:
        secret_pattern = context.recipe.patterns[index]
        message = f"pattern {format_code(secret_pattern.name)} matches every file, so no attempt can pass"
        yield Hit(secret_pattern.node, message, "change the pattern so that it cannot match empty text")


_LONG_WORD = {"notes.md": "a" * 40 + "!"}


@rule("pattern-too-slow", ERROR, "scan node", bad=pattern("^(a+)+=") | _LONG_WORD, good=pattern("^a{50}=") | _LONG_WORD)
def pattern_too_slow(context: CheckContext) -> Hits:
    """A secret pattern takes too long on the project's files.

    The harness has no time limit for its scan, so the run hangs after generation. Only `harness-spec plan` finds this.
    """
    for index, path in context.scan_result.slow.items():
        secret_pattern = context.recipe.patterns[index]
        name = format_code(secret_pattern.name)
        message = f"pattern {name} ran for more than {PATTERN_SECONDS} s, on {format_code(path)}, so the run may hang"
        remedy = "do not repeat a group that itself repeats, as `(a+)+` does"
        yield Hit(secret_pattern.node or context.recipe.spec.root, message, remedy)


@rule("secret-in-project", ERROR, "scan node", bad={"notes.md": _FAKE_KEY}, good={"notes.md": "PRIVATE_KEY=<your key>"})
def secret_in_project(context: CheckContext) -> Hits:
    """A file that is already in the project matches a secret pattern.

    Every attempt fails until you remove the match. The harness also scans files that git ignores. Only `harness-spec
    plan` runs this scan, and it never prints the matched text. If a gate makes the generator remove the file, it is not
    reported.
    """
    first_pattern_by_line = {(path, line): index for index, path, line in reversed(context.scan_result.matches)}
    removals = paths_the_feature_may_remove(context)
    for (path, line), index in first_pattern_by_line.items():
        if removals.intersection(parents_and_path(path)):
            continue
        secret_pattern = context.recipe.patterns[index]
        message = f"this line matches the secret pattern {format_code(secret_pattern.name)}, so every attempt fails"
        allow = "list the file in that pattern's `allowIn`"
        if not secret_pattern.node:
            allow = f"add the default pattern `{DEFAULT_SECRET_PATTERN}` to `secretScan.patterns`, and {allow}"
        yield Hit(Position(path, line), message, f"remove the value, or {allow}", cause=(path, index))


@rule(
    "secret-in-recipe",
    WARNING,
    bad=command(f"{_FAKE_KEY} yarn build"),
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS | Trait.BAD_VALUE,
)
def secret_in_recipe(context: CheckContext) -> Hits:
    """One of the recipe's own files contains a private key.

    You must commit the recipe before a run, and from 1.2.0 on the harness's secret scan skips `.harness/`.
    """
    recipe = context.recipe
    # The default pattern, widened to match `KEY: value` and quoted forms in YAML and JSON.
    key_assignment = DEFAULT_SECRET_PATTERN.replace(r"\s*=\s*", r"""["']?\s{0,9}[=:]\s{0,9}\\?["']?""")
    files = [recipe.spec, *(part.file for part in recipe.parts)]
    text_by_path = {file.path: file.text for file in files}
    text_by_path.update({brief.text.path: brief.text for brief in context.facts.briefs})
    for text in text_by_path.values():
        if "_KEY" in text.content and (found := re.search(key_assignment, text.content)):
            message = "this looks like a private key, and the recipe is committed without a secret scan"
            remedy = "read the key from an environment variable; if it was ever committed, replace it with a new key"
            yield Hit(text.place(found.start()), message, remedy)


def _allow_in_sample(path: str) -> dict[str, str | None]:
    return spec(
        f"secretScan:\n  patterns:\n    - {{name: private-key-assignment, pattern: API_KEY=, allowIn: [{path}]}}"
    )


@rule(
    "allow-in-inexact",
    WARNING,
    "static?",
    bad=_allow_in_sample("./README.md"),
    good=_allow_in_sample("README.md"),
    traits=Trait.BAD_VALUE,
)
def allow_in_inexact(context: CheckContext) -> Hits:
    """An `allowIn` entry can never equal a file's path.

    The harness compares each entry, as text, with a file's path from the project root. A folder, a glob or a path that
    starts with `./` allows nothing.
    """
    entries = [entry for secret_pattern in context.recipe.patterns for entry in secret_pattern.allowed]
    for node in entries:
        path = node.string
        if is_glob(path) or path.startswith(("./", "/")) or path.endswith("/") or context.kind(path) == "folder":
            message = f"{format_code(path)} is not a file's exact path, so it allows nothing"
            yield Hit(node, message, "list each file, without `./`")
