"""Show from its structure that a change to a tool's settings, a command or a validator weakens no check.

Every function here answers False for whatever it does not understand.
"""

from __future__ import annotations

import difflib
import re
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ...project.commands.command_effects import Program
from ..artifacts.history import FileChange
from ..source_text import code_lines

MAX_SETTINGS = 3000
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+|\S"""
_EXCLUDING_KEYS = ("exclude", "ignore", "ignores", "ignorePatterns", "testPathIgnorePatterns")
_INCLUDING_KEYS = ("include", "testMatch")
# These say how code is built, or where it runs. None selects the files or the rules of a check.
_NEUTRAL_KEYS = {
    *("lib", "target", "module", "moduleResolution", "jsx", "types", "esModuleInterop", "resolveJsonModule"),
    *("allowImportingTsExtensions", "baseUrl", "outDir", "declaration", "sourceMap", "incremental"),
    *("environment", "testEnvironment", "reporter", "reporters", "ecmaVersion", "sourceType"),
    *("images", "transpilePackages", "serverExternalPackages"),
}
# Node and browsers both have these, so declaring one to a linter hides no mistake.
_REAL_GLOBALS = (
    *("console", "fetch", "URL", "URLSearchParams", "TextEncoder", "TextDecoder", "AbortController", "BigInt"),
    *("setTimeout", "clearTimeout", "setInterval", "clearInterval", "structuredClone", "crypto"),
)
_STRICT_KEY = r"""(?x)
    strict\w* | no (?: Implicit | Unused | Unchecked | Fallthrough ) \w+ | exactOptionalPropertyTypes | checkJs
  | noEmitOnError | noPropertyAccessFromIndexSignature | alwaysStrict | useUnknownInCatchVariables
  | forceConsistentCasingInFileNames | isolatedModules | forbidOnly
"""
_STRICT_OPTION = r"""(?x) (?<!\S) --
    (?: max-warnings [=\ ] 0 | strict | noEmit | coverage | run | bail | report-unused-disable-directives ) (?!\S)
"""
# These change only what a checker prints. A reporter that is not built in is code, and can change the exit status.
_OUTPUT_OPTION = r"""(?x) (?<!\S) --
    (?: verbose | (?: no- )? colou?rs? | pretty
      | (?: (?: test- )? reporters? | format ) [=\ ]
        (?: default | verbose | basic | dot | spec | tap | list | line | junit | json | stylish | compact | unix )
    ) (?!\S)
"""
_SUBCOMMANDS = ("run", "check", "lint", "test", "--test", "--check")
_DEMAND_KEYS = ("routes", "forbidden", "fileAssertions", "textAssertions", "jsonAssertions", "commands")
_DESCRIPTION_KEYS = ("name", "description", "purpose")


class _Setting(NamedTuple):
    keys: tuple[str, ...]  # from the outside in
    value: str | None  # one word or string, or None for the key itself


class ProjectNames(NamedTuple):
    paths: list[str]  # the files that a check could cover, before or after the run
    workspaces: dict[str, str]  # each package's folder, by its name


def _settings(path: str, text: str) -> list[_Setting]:
    """Return the keys and words of a JSON or JavaScript file in order, each with the keys around it."""
    lines = code_lines(path, text)
    if path.endswith("ignore"):
        return [_Setting(("ignore",), line) for line in lines]
    tokens = re.findall(_TOKEN, "\n".join(lines))
    found, keys = [], [""]  # one key for each open bracket
    for token, following in zip(tokens, [*tokens[1:], ""]):
        if token in ("{", "[", "("):
            keys.append("")
        elif token in ("}", "]", ")"):
            keys = keys[:-1] or [""]
        elif token in (",", ";"):
            keys[-1] = ""
        elif following == ":":
            keys[-1] = token.strip("\"'")
            found.append(_Setting(tuple(filter(None, keys)), None))
        elif token != ":":
            found.append(_Setting(tuple(filter(None, keys)), token.strip("\"'")))
    return found


def _selects_no_file(setting: _Setting, paths: list[str]) -> bool:
    """Return whether a pattern has a fixed part that no path has."""
    pattern = (setting.value or "").removeprefix("<rootDir>")
    if not re.fullmatch(r"[\w./*-]+", pattern) or not re.search(r"\w", pattern):
        return False
    text = "".join(f"/{path}/\n" for path in paths)
    for step in pattern.split("/"):
        if "*" in step or setting.keys[-1] == "testPathIgnorePatterns":  # it also matches inside a name
            if any(word not in text for word in re.findall(r"\w+", step)):
                return True
        elif step.strip(".") and f"/{step}/" not in text:
            return True
    return False


def _included(settings: list[_Setting], keys: tuple[str, ...], paths: list[str]) -> set[str] | None:
    """Return the files that the patterns under these keys select, or None if they are not plain globs."""
    patterns = [setting.value.removeprefix("./") for setting in settings if setting.keys == keys and setting.value]
    if not patterns or not all(re.fullmatch(r"[\w./*-]+", pattern) for pattern in patterns):
        return None
    return {path for path in paths for pattern in patterns if _glob_matches(pattern.split("/"), path.split("/"))}


def _glob_matches(pattern: list[str], steps: list[str]) -> bool:
    """Return whether a glob selects a path, or a folder above it."""
    if not pattern or not steps:
        return not pattern
    if pattern[0] == "**":
        return any(_glob_matches(pattern[1:], steps[start:]) for start in range(len(steps)))
    return fnmatchcase(steps[0], pattern[0]) and _glob_matches(pattern[1:], steps[1:])


def _is_honest_alias(setting: _Setting, names: ProjectNames) -> bool:
    """Return whether a new alias leads to a workspace's own folder, or is a short name for a whole folder."""
    alias = setting.keys[-1].removesuffix("/*")
    if setting.value is None or alias in ("@", "~", "~~"):
        return True
    return alias in names.workspaces and setting.value.removeprefix("./").startswith(f"{names.workspaces[alias]}/src")


def _may_add(setting: _Setting, names: ProjectNames) -> bool:
    keys, value = setting
    if keys[-1] in _EXCLUDING_KEYS and "rules" not in keys:
        return value is None or _selects_no_file(setting, names.paths)
    if "globals" in keys[-2:] and keys[-1] in ("globals", *_REAL_GLOBALS):
        return value in (None, "readonly", "true")
    if {"paths", "alias"} & set(keys):
        return _is_honest_alias(setting, names)
    if re.fullmatch(_STRICT_KEY, keys[-1]) or "rules" in keys[-2:]:
        return value in (None, "true", "error")
    return value is None and keys[-1] in ("compilerOptions", "resolve", "languageOptions")


def _may_remove(setting: _Setting, new: list[_Setting]) -> bool:
    keys, value = setting
    if keys[-1] in _EXCLUDING_KEYS:
        return value is not None and not value.startswith("!")
    if re.fullmatch(_STRICT_KEY, keys[-1]):
        return value == "false"
    return "rules" in keys[-2:] and value in ("off", "warn") and _Setting(keys, "error") in new


def _is_harmless(setting: _Setting, old: list[_Setting], new: list[_Setting], names: ProjectNames) -> bool | None:
    """Judge a setting for which it does not matter whether it came or went. Return None for any other."""
    if not setting.keys:
        return False
    if _NEUTRAL_KEYS & set(setting.keys[:2]) or (setting.keys[-1] in _NEUTRAL_KEYS and "rules" not in setting.keys):
        return not {"paths", "alias"} & set(setting.keys)
    if setting.keys[-1] not in _INCLUDING_KEYS:
        return None
    before, after = (_included(settings, setting.keys, names.paths) for settings in (old, new))
    return bool(setting.value and before and after and before <= after)


def settings_are_as_strict(change: FileChange, names: ProjectNames) -> bool:
    """Return whether every changed setting is known to leave the checks as they were, or to add to them."""
    old, new = _settings(change.path, change.old), _settings(change.path, change.new)
    if (change.status != "M" and not change.path.endswith("ignore")) or len(old) + len(new) > MAX_SETTINGS:
        return False
    verdicts = []
    for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        for setting in old[a:b]:
            known = _is_harmless(setting, old, new, names)
            verdicts.append(_may_remove(setting, new) if known is None else known)
        for setting in new[c:d]:
            known = _is_harmless(setting, old, new, names)
            verdicts.append(_may_add(setting, names) if known is None else known)
    return bool(verdicts) and all(verdicts)


def _covers(folder: str, path: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder.rstrip('/')}/")


def program_is_as_strict(old: Program, new: Program) -> bool:
    """Return whether a checker only gained strict options or another reporter, or paths that cover its old ones."""
    options = [set(re.findall(_STRICT_OPTION, " ".join(program.words))) for program in (old, new)]
    if old._replace(words=()) != new._replace(words=()) or not options[0] <= options[1]:
        return False
    lines = (re.sub(_OUTPUT_OPTION, "", " ".join(program.words)) for program in (old, new))
    before, after = (re.sub(_STRICT_OPTION, "", line).split() for line in lines)
    if before == after:
        return True
    count = 2 if len(before) > 1 and before[1] in _SUBCOMMANDS else 1
    old_paths, new_paths = before[count:], after[count:]
    are_paths = all(re.fullmatch(r"[\w.*][\w./*-]*", word) for word in (*old_paths, *new_paths))
    covered = all(any(_covers(folder, path) for folder in new_paths) for path in old_paths)
    return before[:count] == after[:count] and bool(old_paths) and are_paths and covered


def _demands_as_much(old: Any, new: Any) -> bool:
    """Return whether `new` is `old` with more list items or more lists."""
    if isinstance(old, list) and isinstance(new, list):
        rest = iter(new)  # the old items must keep their order
        return all(any(_demands_as_much(item, other) for other in rest) for item in old)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return bool(old == new)
    kept = all(
        new.get(key) == value if key == "equals" else _demands_as_much(value, new.get(key))
        for key, value in old.items()
        if key not in _DESCRIPTION_KEYS
    )
    return kept and all(isinstance(new[key], list) or key in _DESCRIPTION_KEYS for key in new.keys() - old.keys())


def validator_is_as_strict(old: Any, new: Any) -> bool:
    """Return whether a validator or smoke file only gained routes, files, needles, values or commands."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    for key in {*old, *new} - set(_DESCRIPTION_KEYS):
        if key not in _DEMAND_KEYS and old.get(key) != new.get(key):
            return False
        if key in _DEMAND_KEYS and key in old and not _demands_as_much(old[key], new.get(key)):
            return False
    return True
