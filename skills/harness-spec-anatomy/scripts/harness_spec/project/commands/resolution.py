"""The result of following a command: the programs that it runs, and what it lacks."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from ..workspaces import Package
from .manager_dialects import NPM, Dialect

MissingKind = Literal[
    "script",
    "binary",
    "workspace",
    "folder",
    "manifest",
    "command",  # the package manager has no such command
    "flag",  # the package manager has no such flag
    "files",  # Yarn's shell expands a pattern, and no file matches it
]
IdleKind = Literal[
    "filter",  # it matches no workspace
    "script",  # no workspace has it
    "if-present",  # the script is missing, and `--if-present` allows that
    "shadowed",  # a built-in command has the script's name
]


class Context(NamedTuple):
    """Where and how the part of a command that is being followed runs."""

    folder: str
    chain: tuple[tuple[str, str], ...] = ()  # the scripts that led here
    optional: bool = False
    bounded: bool = False
    silenced: bool = False
    certain: bool = True
    settings: Mapping[str, str] = MappingProxyType({})
    dialect: Dialect = NPM  # of the manager that led here
    failure_lost: bool = False


class Program(NamedTuple):
    """A program that the command starts, with its arguments."""

    words: tuple[str, ...]
    folder: str
    optional: bool  # it may not run, or its failure may be caught
    bounded: bool  # in the background, piped or under `timeout`, so the command can end without it
    silenced: bool  # its standard output goes to a file
    certain: bool = True  # False where the way to it is only partly understood
    settings: Mapping[str, str] = MappingProxyType({})  # variables that are set on the way to it
    failure_lost: bool = False  # the command can succeed although this program failed


class Missing(NamedTuple):
    """Something that the command needs and does not find, so that it fails."""

    kind: MissingKind
    name: str
    package: Package | None  # where it was looked for. None for a script that no selected workspace has.
    tool: str
    certain: bool
    nested: bool  # inside a script, not in the command itself


class IdlePart(NamedTuple):
    """A part of the command that, with no error, does not run what it names."""

    kind: IdleKind
    name: str
    tool: str
    certain: bool
    nested: bool


class ManagerUse(NamedTuple):
    """A package manager that the command itself calls on the project, to install or to run a script."""

    tool: str
    installs: bool
    certain: bool


class Variable(NamedTuple):
    """An environment variable that the command reads and does not set."""

    name: str
    certain: bool


class Resolution:
    """Everything that was found by following one command."""

    def __init__(self) -> None:
        self.programs: list[Program] = []
        self.missing: list[Missing] = []
        self.idle: list[IdlePart] = []
        self.variables: list[Variable] = []
        self.uses: list[ManagerUse] = []
        self.workspaces: list[Package] = []  # that it could have named
        self.scripts: list[str] = []  # that the line itself names
        self.scripts_with_lost_failure: list[str] = []  # that do not exist yet, and whose failure would be lost
        self.tools: list[str] = []  # package managers and make, wherever they are reached
        self.complete = True  # every part could be followed
        self.absent = ""  # why a workspace that it needs could not be read

    @property
    def managers(self) -> list[str]:
        return [use.tool for use in self.uses]

    def add_missing(
        self, kind: MissingKind, name: str, package: Package | None, context: Context, *, certain: bool = True
    ) -> None:
        """Record something that the command lacks, unless this part of the command is optional."""
        certain = certain and context.certain
        self.complete &= certain and not context.optional
        if kind == "script" and context.failure_lost:
            self.scripts_with_lost_failure.append(name)
        if not context.optional:
            self.missing.append(Missing(kind, name, package, context.dialect.tool, certain, bool(context.chain)))

    def add_idle(self, kind: IdleKind, name: str, context: Context) -> None:
        """Record a part of the command that runs nothing, unless that part is optional."""
        if not context.optional:
            self.idle.append(IdlePart(kind, name, context.dialect.tool, context.certain, bool(context.chain)))

    def mark_incomplete(self, absent: str = "") -> None:
        """Record that a part could not be followed. `absent` says which workspace is not here."""
        self.complete = False
        self.absent = self.absent or absent
