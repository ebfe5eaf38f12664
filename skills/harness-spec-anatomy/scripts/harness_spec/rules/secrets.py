"""Rules about the patterns of the secret scan, and about secrets in the project or the recipe."""

from __future__ import annotations

import re

from ..parsing import limits
from ..parsing.escaping import code
from ..parsing.nodes import Position
from ..project.secret_scanner import PATTERN_SECONDS
from ..recipe.schema import CRASHES
from ..recipe.spec_keys import DEFAULT_PATTERN
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import ancestry, to_be_removed
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Trait
from ..rule_api.name_checks import is_glob
from ..rule_api.registry import rule
from ..rule_api.sample_builders import command, pattern, spec

# Syntax that JavaScript reads differently: a pattern that finds it, what it means there, and the remedy.
_MISREADINGS = (
    (r"\\[AZz]", "is a plain letter in JavaScript", "use `^` or `$`"),
    (r"\\[pP]\{", "is plain text without the flag u", "spell out the characters in brackets"),
    (r"\\[hHQERK]", "is a plain letter in JavaScript", "write it in JavaScript's syntax"),
    (r"\{,\d+\}", "is plain text in JavaScript", "give the lower bound, as in `{0,3}`"),
    (r"\[:[a-z]+:\]", "is not a character class in JavaScript", "spell out the characters, as in `[0-9a-f]`"),
    ("\x08", "is a backspace, made by `\\b` in double quotes", "write two backslashes, or use single quotes in YAML"),
    (r"\\\\[sdw][*+?{]", "asks for a real backslash", "write one backslash: single quotes need no escaping"),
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

    It loads, and crashes the run after the first paid generation. `(?i)`, `(?P<name>...)` and `a++` come from other
    languages. `node` is the judge; without it the rule is skipped.
    """
    for index, secret_pattern in enumerate(context.recipe.patterns):
        if len(secret_pattern.source) > limits.MAX_PATTERN_LENGTH:
            message = f"the pattern has more than {limits.MAX_PATTERN_LENGTH:,} characters, which is past the limit"
            yield Hit(secret_pattern.node, message, "split it into several")
        elif reason := context.judgement.invalid.get(index):
            message = f"JavaScript cannot compile pattern {code(secret_pattern.name)} ({reason}), so {CRASHES}"
            flag_remedy = "there is no flag for case, so write `[Kk][Ee][Yy]`" if "(?i" in secret_pattern.source else ""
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

    `\A`, `\Z`, `\p{L}`, `{,3}`, `[[:xdigit:]]` and `/.../i` are all plain text there, so the secret is missed.
    """
    for index, secret_pattern in enumerate(context.recipe.patterns):
        if not secret_pattern.node or index in context.judgement.invalid:
            continue
        if re.fullmatch(r"/.+/[gimsu]*", secret_pattern.source) and not re.fullmatch(
            r"[\w/-]+/", secret_pattern.source
        ):
            yield Hit(
                secret_pattern.node,
                "the slashes and flags are taken as text, so the secret is missed",
                "write only what is between them",
            )
            continue
        if found := next(
            (match for match in re.finditer(_ANY_MISREADING, secret_pattern.source) if match.lastindex), None
        ):
            _, meaning, remedy = _MISREADINGS[(found.lastindex or 1) - 1]
            yield Hit(secret_pattern.node, f"{code(found[0])} {meaning}, so the secret is missed", remedy)


@rule("pattern-matches-everything", ERROR, "static? node", bad=pattern("API_KEY|"), good=pattern("API_KEY|TOKEN"))
def pattern_matches_everything(context: CheckContext) -> Hits:
    """A secret pattern matches any file.

    Every attempt then fails. An empty alternative, or a pattern in which everything is optional, does this.
    """
    for index in context.judgement.everything:
        secret_pattern = context.recipe.patterns[index]
        yield Hit(
            secret_pattern.node,
            f"pattern {code(secret_pattern.name)} matches every file, so no attempt can pass",
            "make some part of it required",
        )


_LONG_WORD = {"notes.md": "a" * 40 + "!"}


@rule("pattern-too-slow", ERROR, "scan node", bad=pattern("^(a+)+=") | _LONG_WORD, good=pattern("^a{50}=") | _LONG_WORD)
def pattern_too_slow(context: CheckContext) -> Hits:
    """A secret pattern runs too long on the project's files.

    The harness puts no time limit on its scan, so the run hangs after generation. Only `plan` finds this.
    """
    for index, path in context.judgement.slow.items():
        secret_pattern = context.recipe.patterns[index]
        name = code(secret_pattern.name)
        message = f"pattern {name} ran for more than {PATTERN_SECONDS} s, on {code(path)}, so the run may hang"
        remedy = "do not repeat a group that itself repeats, as `(a+)+` does"
        yield Hit(secret_pattern.node or context.recipe.spec.root, message, remedy)


@rule("secret-in-project", ERROR, "scan node", bad={"notes.md": _FAKE_KEY}, good={"notes.md": "PRIVATE_KEY=<your key>"})
def secret_in_project(context: CheckContext) -> Hits:
    """A file that is already in the project matches a secret pattern.

    Every attempt fails until it is gone. The harness scans git-ignored files too. Only `plan` runs the scan, and it
    never prints the match. A file that a gate has the agent remove is not reported.
    """
    first_pattern_by_line = {(path, line): index for index, path, line in reversed(context.judgement.matches)}
    removals = to_be_removed(context)
    for (path, line), index in first_pattern_by_line.items():
        if removals.intersection(ancestry(path)):
            continue
        secret_pattern = context.recipe.patterns[index]
        message = f"this line matches the secret pattern {code(secret_pattern.name)}, so every attempt fails"
        allow = "list the file in that pattern's `allowIn`"
        if not secret_pattern.node:
            allow = f"write the default out under `secretScan.patterns`, as `{DEFAULT_PATTERN}`, and {allow}"
        yield Hit(Position(path, line), message, f"remove the value, or {allow}", cause=(path, index))


@rule(
    "secret-in-recipe",
    WARNING,
    bad=command(f"{_FAKE_KEY} yarn build"),
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS | Trait.BAD_VALUE,
)
def secret_in_recipe(context: CheckContext) -> Hits:
    """A recipe's own file holds a private key.

    The recipe must be committed before a run, and the harness's scan skips `.harness/`.
    """
    recipe = context.recipe
    # The default pattern, widened to match `KEY: value` and quoted forms in YAML and JSON.
    key_assignment = DEFAULT_PATTERN.replace(r"\s*=\s*", r"""["']?\s{0,9}[=:]\s{0,9}\\?["']?""")
    files = [recipe.spec, *(part.file for part in recipe.parts)]
    text_by_path = {file.path: file.text for file in files}
    for text in text_by_path.values():
        if "_KEY" in text.content and (found := re.search(key_assignment, text.content)):
            message = "this looks like a private key, and the recipe is committed unscanned"
            yield Hit(
                text.place(found.start()),
                message,
                "read it from the environment; if it was ever committed, replace the key",
            )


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

    Entries are compared as text with paths from the project root, so `./`, folders and globs allow nothing.
    """
    entries = [entry for secret_pattern in context.recipe.patterns for entry in secret_pattern.allowed]
    for node in entries:
        path = node.string
        if is_glob(path) or path.startswith(("./", "/")) or path.endswith("/") or context.kind(path) == "folder":
            yield Hit(
                node, f"{code(path)} is not a file's exact path, so it allows nothing", "list each file, without `./`"
            )
