"""Our reading of each command against what the real package managers did. scripts/record_managers.py records them."""

import json

import pytest

from harness_spec.parsing.files import Files
from harness_spec.project.commands.command_effects import resolve
from harness_spec.project.workspaces import Project
from projects import Project as Folder
from record_managers import BINARIES, MANAGERS, project_files, rows_of

# Where we claim no verdict. Everything else must be exact.
ON_PATH = {"npm exec lint", "pnpm exec lint", "pnpm ran x", "yarn exec lint"}
UNKNOWN_FLAG = {
    "npm": {"npm run nope --if-pres", "npm run lint -sw site"},
    "pnpm": {"pnpm --nonsense run lint"},
    "yarn1": {
        "yarn --if-present run nope",
        "yarn --nonsense lint",
        "yarn -T lint",
        "yarn -w site build",
        "yarn --filter site build",
        "yarn --prefix packages/web lint",
    },
    "yarn3": set(),
    "yarn4": {"yarn workspaces foreach --all --exclude site run build"},
}
BUILT_IN_FAILS = {
    "npm": set(),
    "pnpm": {"pnpm deploy", "pnpm env"},
    "yarn1": {"yarn dedupe", "yarn workspace @sh/nextjs check", "yarn exec 'ran x && ran y'"},
    "yarn3": {"yarn config get foo", "yarn cache dir"},
    "yarn4": {"yarn config get foo", "yarn cache dir", "yarn stage"},
}


def installed(manager):
    """What an install adds. pnpm alone does not hoist."""
    files = {}
    for name, binaries in BINARIES.items():
        folder = "packages/web/node_modules" if (manager, name) == ("pnpm", "web-kit") else "node_modules"
        files[f"{folder}/{name}/package.json"] = json.dumps({"bin": dict.fromkeys(binaries, "cli.js")})
        files.update({f"{folder}/.bin/{binary}": "" for binary in binaries})
    return files


@pytest.fixture(scope="module")
def monorepos(tmp_path_factory):
    def lay(files):
        return Project(Files(str(Folder(tmp_path_factory.mktemp("mono")).write(files).root)))

    return {name: (lay(project_files(name) | installed(name)), lay(project_files(name))) for name in MANAGERS}


def ran(resolution):
    marks = ("ran", *(binary for binaries in BINARIES.values() for binary in binaries))
    marked = [program for program in resolution.programs if program.words[0] in marks]
    return ", ".join(sorted(f"{program.folder}>{' '.join(program.words).removeprefix('ran ')}" for program in marked))


def verdict(resolution):
    if any(missing.certain for missing in resolution.missing):
        return "fails"
    return "doubtful" if resolution.missing else ran(resolution)


@pytest.mark.parametrize("manager", MANAGERS)
def test_verdict_is_that_of_the_real_manager(monorepos, manager):
    undecided = ON_PATH | UNKNOWN_FLAG[manager] | BUILT_IN_FAILS[manager]
    rows = [row for row in rows_of(manager) if row.command not in undecided]

    ours = {row.command: verdict(resolve(monorepos[manager][0], row.command)) for row in rows}

    assert ours == {row.command: row.ran if row.status == "0" else "fails" for row in rows}


@pytest.mark.parametrize("manager", MANAGERS)
@pytest.mark.parametrize("state", [0, 1], ids=["installed", "fresh"])
def test_command_that_works_is_never_blamed(monorepos, manager, state):
    working = {row: resolve(monorepos[manager][state], row.command) for row in rows_of(manager) if row.status == "0"}

    assert [row for row, found in working.items() if verdict(found) == "fails"] == []
    assert [row for row, found in working.items() if row.ran and {idle.kind for idle in found.idle} - {"filter"}] == []


@pytest.mark.parametrize("manager", MANAGERS)
def test_unknown_flag_makes_a_guess(monorepos, manager):
    for command in UNKNOWN_FLAG[manager]:
        found = resolve(monorepos[manager][0], command)
        assert not found.complete
        assert not any(part.certain for part in [*found.missing, *found.programs])


@pytest.mark.parametrize(
    ("manager", "command", "kind"),
    [
        ("npm", "npm run nope --workspaces --if-present", "if-present"),
        ("pnpm", "pnpm --filter packages/web build", "filter"),
        ("pnpm", "pnpm --filter ./packages build", "filter"),
        ("pnpm", "pnpm --filter nope exec root-kit", "filter"),
        ("pnpm", "pnpm --filter @sh/lib test", "script"),
        ("pnpm", "pnpm list", "shadowed"),
        ("yarn1", "yarn check", "shadowed"),
        ("yarn3", "yarn bin", "shadowed"),
        ("yarn4", "yarn workspaces foreach -A run nope", "script"),
    ],
)
def test_command_that_passes_and_runs_nothing(monorepos, manager, command, kind):
    assert (command, "0", "") in rows_of(manager)
    assert [(idle.kind, idle.certain) for idle in resolve(monorepos[manager][0], command).idle] == [(kind, True)]
