"""A user's machine in a folder: a new home, no inherited variable, and a PATH of only the programs that are named."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
CLIENTS = REPO / ".clients"
SKILLS = ("create-harness-spec", "harness-spec-anatomy", "review-harness-spec")

# All that is taken from this machine. No agent client is among them.
_SYSTEM = """bash sh env git node cat ls cp mv rm mkdir head tail grep sed tr cut sort
dirname basename realpath uname sleep"""


def client(name):
    """A program that install.sh installed. It is never looked for on PATH."""
    path = CLIENTS / "bin" / name
    if not path.exists():
        pytest.fail(f"{name} is not installed: run `bash tests/clients/install.sh`", pytrace=False)
    return path


class Sandbox:
    def __init__(self, folder, python=sys.executable):
        self.home, self.bin, scratch = folder / "home", folder / "bin", folder / "tmp"
        for folder in (self.home, self.bin, scratch):
            folder.mkdir(parents=True)
        for name in _SYSTEM.split():
            if found := shutil.which(name):
                (self.bin / name).symlink_to(found)
        self.add("python3", python)
        self.env = {
            "PATH": str(self.bin),
            "HOME": str(self.home),
            "TMPDIR": str(scratch),
            "SHELL": str(self.bin / "bash"),
            "LANG": "C.UTF-8",
            "DISABLE_TELEMETRY": "1",
            "DO_NOT_TRACK": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_NO_INDEX": "1",
            "UV_OFFLINE": "1",
        }
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")

    def add(self, name, program=None):
        """Puts a program on PATH: by default the installed client of that name. A link would lose a Python its venv."""
        script = self.bin / name
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program or client(name)))} "$@"\n')
        script.chmod(0o755)
        return script

    def offer_wheels(self):
        """Lets pip and uv install the wheels that install.sh fetched."""
        self.env.update(PIP_FIND_LINKS=str(CLIENTS / "wheels"), UV_FIND_LINKS=str(CLIENTS / "wheels"))

    def run(self, *command, cwd=None, stdin="", status=0):
        """Fails the test on any other exit status than `status`, unless that is None."""
        words = [str(word) for word in command]
        done = subprocess.run(
            words, cwd=cwd or self.home, env=self.env, input=stdin, capture_output=True, encoding="utf-8", timeout=300
        )
        assert status in (None, done.returncode), f"{words} exited {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def commit(self, folder):
        for command in (("init", "--initial-branch=main"), ("add", "--all", "--force"), ("commit", "--message=Start")):
            self.run("git", *command, cwd=folder)
        return folder


def publish(folder):
    """The work tree, less what git ignores, as a new repository. Some installers copy a folder whole."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    copy = folder / "harness-spec"
    for name in subprocess.check_output(listing, cwd=REPO, encoding="utf-8").split("\0"):
        if (REPO / name).is_file() or (REPO / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPO / name, copy / name, follow_symlinks=False)
    return Sandbox(folder / "publisher").commit(copy)
