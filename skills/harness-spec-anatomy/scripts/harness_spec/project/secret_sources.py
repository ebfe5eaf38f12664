"""Collecting the secrets that no output may show: from the environment, `.env` files, the recipe and test signers."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable, Iterator

from ..parsing.env_files import is_private_env_file
from ..parsing.files import Files
from ..parsing.nodes import DocumentError, Node
from ..parsing.secret_values import remember_secret
from ..parsing.secret_variables import secrets_in_variable
from .workspaces import Project

Variable = tuple[str, str]

_RUNS = ".harness/runs"
_ASSIGNMENT = r"""(?xm)
    ^[ \t]*(?:export[ \t]+)?(?P<name>[\w.-]+)[ \t]*[=:][ \t]*
    (?: "(?P<double>(?:\\.|[^"\\])*)" | '(?P<single>[^']*)' | `(?P<backtick>[^`]*)` | (?P<bare>[^\r\n]*) )
"""


def remember_variables(variables: Iterable[Variable], secret_names: Iterable[str] = ()) -> None:
    """Hide the secrets among `variables` in all later output. Those in `secret_names` always count."""
    secret_names = set(secret_names)
    for name, value in variables:
        for secret in secrets_in_variable(name, value, always_secret=name in secret_names):
            remember_secret(secret)


def remember_project_secrets(project: Project, spec: Node) -> None:
    """Hide this project's secrets in all later output. `spec` is the root of its recipe file."""
    operator_names = [node.string.strip() for node in spec["chainValidation"]["operator"].entries.values()]
    variables = [*os.environ.items(), *_recipe_variables(spec), *_signer_keys(project.files)]
    for home in dict.fromkeys([project, project.top]):
        for path in _env_files(home):
            variables += _read_env_file(_text(home.files, path))
    remember_variables(variables, operator_names)


def _text(files: Files, path: str) -> str:
    """Return a file's text, or "". One wrong byte must not keep the other lines from being read."""
    try:
        return files.read_bytes(path).decode("utf-8-sig", "replace")
    except DocumentError:
        return ""


def _env_files(project: Project) -> Iterator[str]:
    """Yield the `.env*` and `*.env` files of the root, workspaces and `.harness`, and each top folder's `.env`."""
    for folder in (".harness", *(package.folder for package in project.packages)):
        for name in project.files.names(folder):
            if is_private_env_file(name):
                yield posixpath.join(folder, name)
    yield from (f"{name}/.env" for name in project.files.names("."))


def _read_env_file(text: str) -> Iterator[Variable]:
    """Yield each variable, once for each way in which common readers take its value."""
    for match in re.finditer(_ASSIGNMENT, text):
        name = match["name"]
        if match["double"]:
            yield name, match["double"]
            yield name, re.sub(r"""\\(["\\$])""", r"\1", match["double"])
        elif match["bare"] and not match["bare"].startswith("#"):
            yield name, re.split(r"\s#", match["bare"])[0]  # a shell needs a space before a comment
            yield name, match["bare"].partition("#")[0]  # dotenv does not
        else:
            yield name, match["single"] or match["backtick"] or ""


def _recipe_variables(spec: Node) -> Iterator[Variable]:
    for agent in ("generator", "validator"):
        yield from ((name, node.string) for name, node in spec[agent]["env"].entries.items())


def _signer_keys(files: Files) -> Iterator[Variable]:
    """Yield the key of each test signer that a run left behind."""
    for folder in (".", *(f"{_RUNS}/{name}" for name in files.names(_RUNS))):
        yield from re.findall(r'"(privateKey\w*)"\s*:\s*"([^"]+)', _text(files, f"{folder}/chain-signer.json"))
