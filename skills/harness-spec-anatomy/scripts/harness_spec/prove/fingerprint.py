"""Compute the keys that say whether a kept result still holds. A key covers whatever could change its result."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import stat
import sys
from collections.abc import Iterable, Mapping

from .. import __version__
from ..process.child import Child
from ..project import git
from ..recipe.kept_brief import brief_path, merge_data_path
from ..recipe.side_file_keys import IGNORES_FILE
from ..recipe.spec_keys import PROMPTS_FOLDER
from ..rule_api.context import CheckContext
from .listing import FOLDER, signature
from .project_copy import ProjectCopy, is_within
from .reference import Reference

_MAX_HASHED_BYTES = 1024**2  # a larger file of the project is known by its signature
# These differ between two terminals or two commands, and say nothing to a build.
_SESSION_VARIABLES = re.compile(
    r"_|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|GPG_TTY|TMUX(_PANE)?|SSH_\w+|(I?TERM|XDG)_SESSION_ID"
)
_USER_SETTINGS = (".npmrc", ".yarnrc", ".yarnrc.yml", ".tool-versions", ".gitconfig")
_NAMES_RECIPE_FILE = re.compile(r"\.harness\b(?!/acceptance/)")  # the acceptance tests read no other file there


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _content(path: str, max_bytes: float = float("inf")) -> str:
    """Return what identifies a file: its mode and content, or the target of a link. It is "" if there is no file."""
    with contextlib.suppress(OSError):
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return os.readlink(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > max_bytes:
            return str(signature(status))
        with open(path, "rb") as file:
            return f"{status.st_mode} {hashlib.sha256(file.read()).hexdigest()}"
    return ""


def reference_key(reference: Reference | None) -> str:
    if not reference or not reference.paths:
        return ""
    return digest([(path, _content(os.path.join(reference.staging, path))) for path in sorted(reference.paths)])


def _programs_on_path(search_path: str) -> list[tuple[str, int]]:
    """Return the signature of every program that a command could start by name."""
    found = []
    for folder in filter(os.path.isabs, search_path.split(os.pathsep)):
        with contextlib.suppress(OSError):
            for name in sorted(os.listdir(folder)):
                path = os.path.join(folder, name)
                if os.path.isfile(path) and os.access(path, os.X_OK):
                    found.append((path, signature(os.stat(path))))
    return found


def _host_key(root: str, variables: Mapping[str, str]) -> str:
    """Return a key for the variables, the tools and the user's settings for them."""
    try:  # a version manager changes Node.js without changing the file on PATH
        node_version = Child(["node", "--version"], root, 30).finish().out
    except OSError:
        node_version = ""
    return digest(
        __version__,
        sys.version,
        sorted(item for item in variables.items() if not _SESSION_VARIABLES.fullmatch(item[0])),
        _programs_on_path(os.environ.get("PATH", "")),
        node_version,
        [_content(os.path.realpath(os.path.expanduser(f"~/{name}"))) for name in _USER_SETTINGS],
    )


class Fingerprints:
    """The keys of one project as it is now. `undo` holds the uncommitted files that the copy does not get."""

    def __init__(self, context: CheckContext, root: str, copy: ProjectCopy, undo: Reference | None) -> None:
        self._context, self._root, self._copy, self._undo = context, root, copy, undo
        self._folder = os.path.join(root, ".harness")
        recipe = context.recipe
        brief = brief_path(recipe.spec.path)
        named = [recipe.spec.path, IGNORES_FILE, brief, merge_data_path(brief)]
        named += [part.reference.path for part in recipe.parts]
        paths = [os.path.normpath(os.path.join(root, path)) for path in named]
        paths += [path for path in copy.listing if path.startswith(f"{root}/{PROMPTS_FOLDER}/")]
        # A file outside `.harness` may be part of the app, whatever else it is used for.
        self._recipe_files = {path for path in paths if is_within(path, self._folder)}

    def _files_key(self) -> str:
        """Return a key for every copied file but the recipe's own. Files in git count by content."""
        top = self._copy.top
        files: dict[str, object] = dict(self._copy.listing)
        for name in git.run_git(top, "ls-files", "-z", "--cached", "--others", "--exclude-standard").out.split("\0"):
            if (path := f"{top}/{name}") in files:
                files[path] = _content(path, _MAX_HASHED_BYTES)
        left_out = [os.path.join(top, path) for path in self._undo.paths] if self._undo else []
        folders = [path for path, value in files.items() if value == FOLDER and is_within(path, self._folder)]
        for path in (*self._recipe_files, *left_out, *folders):
            files.pop(path, None)
        return digest(sorted(files.items()))

    def project_key(self, variables: Mapping[str, str]) -> str:
        """Return the key on which every result depends."""
        committed = Reference(self._undo.staging, self._undo.present_paths()) if self._undo else None
        return digest(self._files_key(), reference_key(committed), _host_key(self._root, variables))

    def recipe_files_key(self, paths: Iterable[str]) -> list[str]:
        return [_content(os.path.realpath(os.path.join(self._root, path))) for path in sorted(paths)]

    def command_key(self, line: str) -> str:
        """Return a key for a command. It covers the recipe's files and git's state if the command names them."""
        scripts = self._context.project.root.scripts
        text = " ".join([line, *(scripts[word] for word in re.findall(r"[\w:.-]+", line) if word in scripts)])
        recipe = self.recipe_files_key(self._recipe_files) if _NAMES_RECIPE_FILE.search(text) else []
        git_state: list[object] = []
        if re.search(r"\bgit\b", text):
            git_state = [git.run_git(self._root, "show-ref", "--head").out, git.TreeProbe(self._root).tree().changed]
        return digest(line, recipe, git_state)
