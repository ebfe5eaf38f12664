"""Lays out a case's project."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from harness_spec.releases.known_releases import CURRENT

from . import REPO, SKILLS, Refused, recorder
from .cases import Case
from .process import git
from .trial import Trial

SKILLS_IN = ".claude/skills"


def _log_calls(trial: Trial, program: str, entry: Path, moved_to: Path) -> None:
    real = entry.rename(moved_to)
    call = f"record({program!r}, {str(real)!r}, {str(trial.folder)!r}, {str(trial.call_log)!r})"
    entry.write_text(f"{Path(recorder.__file__).read_text(encoding='utf-8')}\n\n{call}\n", encoding="utf-8")
    entry.chmod(0o755)


def install_skills(home: Path) -> None:
    """Real copies, as `skills add` makes them, but without the expected answers."""
    for skill in SKILLS:
        unwanted = shutil.ignore_patterns("evals", "__pycache__", "*.egg-info")
        shutil.copytree(REPO / "skills" / skill, home / skill, ignore=unwanted)


def install_harness(project: Path) -> Path:
    """The stand-in that answers `doctor`, where a package manager would put the real one."""
    package, programs = (project / "node_modules" / name for name in ("hedera-harness", ".bin"))
    for folder in (package, programs):
        folder.mkdir(parents=True, exist_ok=True)
    (package / "package.json").write_text(json.dumps({"name": "hedera-harness", "version": CURRENT.version}))
    return Path(shutil.copy(REPO / "tests" / "stand_in" / "hedera-harness", programs))


def commit(project: Path) -> None:
    for command in (("init", "--initial-branch=main"), ("add", "--all"), ("commit", "--message=Start")):
        git(project, *command)


def hide_from_git(project: Path, patterns: list[str]) -> None:
    exclude = project / ".git" / "info" / "exclude"
    exclude.parent.mkdir(exist_ok=True)
    with exclude.open("a", encoding="utf-8") as file:
        file.writelines(f"{pattern}\n" for pattern in patterns)


def outside_checkout(folder: Path) -> Path:
    if folder.resolve().is_relative_to(REPO):
        raise Refused("choose a folder outside this checkout, where the model cannot come upon the answers")
    return folder.resolve()


def prepare(case: Case, folder: Path, skills: bool = True, skills_in: str = SKILLS_IN) -> Trial:
    folder = outside_checkout(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder")
    if Path(f"{folder}.evidence").exists():
        raise Refused(f"{folder}.evidence is left from another trial; remove it, or choose another folder")
    if not (folder / skills_in).resolve().is_relative_to(folder):
        raise Refused(f"the skills' folder {skills_in} is not inside the project")
    for layer in case.layers:
        shutil.copytree(layer, folder, dirs_exist_ok=True)
    trial = Trial(case, folder)
    if skills:
        install_skills(folder / skills_in)
        for launcher in (folder / skills_in / skill / "scripts" / "run.py" for skill in SKILLS):
            _log_calls(trial, "launcher", launcher, launcher.with_name("launcher.py"))
    if case.harness:
        _log_calls(trial, "harness", install_harness(folder), folder / "node_modules" / "hedera-harness" / "cli.py")
    commit(folder)
    trial.begin(skills)
    return trial
