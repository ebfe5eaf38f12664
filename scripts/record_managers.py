"""Records what the real package managers do with each command of tests/commands/recorded/.

    npm install --prefix TOOLS npm@11 pnpm@10 yarn@1 npm-run-all@4
    python scripts/record_managers.py TOOLS --yarn3 FILE --yarn4 FILE [--new]

Each FILE is a release of Yarn, such as .yarn/releases/yarn-3.2.3.cjs, or bin/yarn.js of @yarnpkg/cli-dist.

A row is a command, its exit status, and what it ran, with tabs between. To add one, write the command alone and pass
`--new`. Every manager is told to stay offline, so leave out commands that need a registry.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

TABLES = Path(__file__).resolve().parent.parent / "tests" / "commands" / "recorded"
MANAGERS = {"npm": "npm@11", "pnpm": "pnpm@10", "yarn1": "yarn@1", "yarn3": "yarn@3", "yarn4": "yarn@4"}
BINARIES = {"root-kit": ("root-kit", "rk"), "web-kit": ("web-kit",)}
_SHADOWED = "check list bin config init help pack why version root prefix cache env exec run node rebuild deploy setup"
_RUNNERS = {
    "s-plain": "run-s lint build",
    "s-missing": "run-s lint nope",
    "s-glob": "run-s gen:*",
    "s-deep": "run-s 'gen:**'",
    "s-no-match": "run-s lint nope:*",
    "s-only-no-match": "run-s 'nope:*'",
    "s-prefix": "run-s 'li*'",
    "s-star": "run-s 'ge*'",
    "s-arguments": 'run-s "lint -- --fix"',
    "s-twice": "run-s lint lint",
    "s-binary": "run-s root-kit",
    "s-builtin": "run-s check",
    "s-flags": "run-s -s -l --continue-on-error lint",
    "s-forwarded": "run-s lint -- nope",
    "s-placeholder": "run-s 'lint -- {@}' --",
    "s-braces": "run-s 'gen:{a,b}'",
    "p-glob": "run-p gen:*",
    "p-missing": "run-p lint nope",
    "p-limited": "run-p --max-parallel 1 lint gen:a",
    "all-mixed": "npm-run-all lint --parallel gen:a gen:b -s build",
    "all-missing": "npm-run-all -p lint nope",
}
_CHAINS = {"to-web": "cd packages/web && {run} lint", "to-nope": "{run} nope", "two": "ran one && ran two"}


class Row(NamedTuple):
    command: str
    status: str = ""
    ran: str = ""  # sorted, as "folder>script arguments", with ", " between


def rows_of(manager: str) -> list[Row]:
    lines = (TABLES / f"{manager}.tsv").read_text(encoding="utf-8").splitlines()
    return [Row(*line.split("\t")) for line in lines if line]


def _manifest(name: str, scripts: str, more: dict[str, str] | None = None, **members: object) -> str:
    marked = {script: f"ran {script}" for script in scripts.split()}
    return json.dumps({"name": name, "version": "1.0.0", "scripts": {**marked, **(more or {})}, **members})


def project_files(manager: str) -> dict[str, str]:
    """Return a monorepo whose every script and binary calls `ran`, which logs its folder and its arguments."""
    run = f"{manager.rstrip('134')} run"
    chains = {name: line.format(run=run) for name, line in _CHAINS.items()}
    folders = ["packages/*", "apps/*", "packages/group/*"]
    scripts = f"prebuild build postbuild lint test start stop preghost gen:a gen:b gen:a:deep root:only {_SHADOWED}"
    files = {
        "package.json": _manifest(
            "mono",
            scripts,
            {**_RUNNERS, **chains},
            private=True,
            devDependencies={"root-kit": "file:./vendor/root-kit"},
            **({} if manager == "pnpm" else {"workspaces": folders}),
        ),
        "packages/web/package.json": _manifest(
            "@sh/nextjs",
            "build prelint lint test check web:only both:have",
            dependencies={"web-kit": "file:../../vendor/web-kit"},
        ),
        "packages/lib/package.json": _manifest("@sh/lib", "build both:have"),
        "packages/group/deep/package.json": _manifest("deep", "build"),
        "apps/site/package.json": _manifest("site", "build lint"),
        "packages/web/src/index.js": "",
        "docs/index.md": "",
        "loose/package.json": _manifest("loose", "build"),
    }
    for name, binaries in BINARIES.items():
        files[f"vendor/{name}/package.json"] = _manifest(name, "", bin={binary: f"{binary}.js" for binary in binaries})
        for binary in binaries:
            call = f'require("child_process").execFileSync("ran", ["{binary}", ...process.argv.slice(2)]);'
            files[f"vendor/{name}/{binary}.js"] = f"#!/usr/bin/env node\n{call}\n"
    own = {
        "npm": {"package-lock.json": '{"lockfileVersion": 3}'},
        "pnpm": {"pnpm-workspace.yaml": json.dumps({"packages": folders}), "pnpm-lock.yaml": "lockfileVersion: '9.0'"},
        "yarn1": {"yarn.lock": "# yarn lockfile v1\n"},
        "yarn3": {"yarn.lock": "", ".yarnrc.yml": "yarnPath: .yarn/releases/yarn-3.2.3.cjs\n"},
        "yarn4": {"yarn.lock": "", ".yarnrc.yml": "yarnPath: .yarn/releases/yarn-4.0.0.cjs\n"},
    }
    return {**files, **own[manager]}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)


def _environment(manager: str, home: Path, tools: Path, release: Path | None) -> dict[str, str]:
    _write(home / "bin" / "ran", f'#!/bin/sh\necho "$(pwd -P)>$*" >> {shlex.quote(str(home / "log"))}\n')
    _write(home / ".yarnrc", "disable-self-update-check true\n--install.offline true\n")
    _write(home / ".npmrc", "offline=true\nupdate-notifier=false\naudit=false\nfund=false\n")
    if release:  # Yarn 1 hands over to the release that the project names
        settings = {"nodeLinker": "node-modules", "enableNetwork": False, "enableTelemetry": False}
        _write(home / "mono" / ".yarnrc.yml", f"yarnPath: {release.resolve()}\n{yaml.safe_dump(settings)}")
    return {
        "PATH": os.pathsep.join([str(home / "bin"), str(tools / "node_modules" / ".bin"), os.environ["PATH"]]),
        "HOME": str(home),
        "NODE_COMPILE_CACHE": str(home / "cache"),
    }


def record(manager: str, home: Path, tools: Path, release: Path | None, *, only_new: bool) -> list[Row]:
    """Run the commands of one manager's table in the sample monorepo, and return the new rows."""
    root, log = home / "mono", home / "log"
    for name, text in project_files(manager).items():
        _write(root / name, text)
    environment = _environment(manager, home, tools, release)

    def run(command: str) -> Row:
        log.write_text("")
        done = subprocess.run(
            command, shell=True, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
        )
        lines = [line.partition(">") for line in log.read_text().splitlines()]
        ran = sorted(f"{os.path.relpath(folder, root)}>{words}" for folder, _, words in lines)
        return Row(command, str(done.returncode), ", ".join(ran))

    tool = manager.rstrip("134")
    version = subprocess.check_output(f"{tool} --version", shell=True, cwd=root, env=environment, text=True).strip()
    if not f"{tool}@{version}".startswith(f"{MANAGERS[manager]}.") or run(f"{tool} install").status != "0":
        raise SystemExit(f"{tool} {version} is not {MANAGERS[manager]}, or could not install the sample project")
    print(f"recording {tool} {version}", flush=True)
    return [row if only_new and row.status else run(row.command) for row in rows_of(manager)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", type=Path, help="the folder whose node_modules holds the managers")
    parser.add_argument("--yarn3", type=Path, required=True, metavar="FILE")
    parser.add_argument("--yarn4", type=Path, required=True, metavar="FILE")
    parser.add_argument("--new", action="store_true", help="record only the rows that have no result")
    parser.add_argument("--only", choices=MANAGERS, help="record one manager")
    options = parser.parse_args()
    for manager in [options.only] if options.only else MANAGERS:
        with tempfile.TemporaryDirectory() as folder:
            release = vars(options).get(manager)
            rows = record(manager, Path(folder).resolve(), options.tools.resolve(), release, only_new=options.new)
        text = "".join("\t".join(row).rstrip("\t") + "\n" for row in rows)
        (TABLES / f"{manager}.tsv").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
