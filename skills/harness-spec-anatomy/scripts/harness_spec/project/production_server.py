"""Chooses the server that the acceptance tests start. It must listen on the port in `PORT`."""

from __future__ import annotations

import re
import shlex

from .commands.command_effects import resolve
from .commands.known_programs import purpose
from .gate_commands import command_for, command_in_package
from .remembered import remembered
from .workspaces import Project

_PORT_OPTION = r" (?:-p|--port)[ =]\S+"
_IGNORES_PORT_VARIABLE = ("vite", "astro")


def on_given_port(project: Project, command: str) -> str:
    """Return a server command that listens on `$PORT`. A server that we do not know is left as it is."""
    programs = resolve(project, command).programs
    server = next((program for program in programs if purpose(program) in ("serve", "dev")), None)
    package = server and project.package_at(server.folder)
    if not server or not package or "$PORT" in command:
        return command
    words = shlex.join(server.words)
    has_own_port = re.search(_PORT_OPTION, words) or "PORT" in server.settings
    if not has_own_port and server.words[0] not in _IGNORES_PORT_VARIABLE:
        return command
    return command_in_package(project, package, f"{re.sub(_PORT_OPTION, '', words)} --port $PORT", script=False)


@remembered("acceptance-server")
def acceptance_server(project: Project, dev_command: str) -> str:
    """Return the production server if the app has one, else `dev_command`, else the app's `start` script, else ""."""
    app = project.app
    production = command_for(project, app, "serve") if command_for(project, app, "build", "build") else ""
    command = production or dev_command or command_for(project, app, "serve", "start")
    return command and on_given_port(project, command)


def needs_build(project: Project, server: str) -> bool:
    """Tell whether a server only serves what a build has written."""
    return "serve" in map(purpose, resolve(project, server).programs)
