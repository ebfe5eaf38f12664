"""Lays out a case's project."""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from harness_spec.project.harness import CURRENT

from . import REPO, SKILLS, Refused, recorder
from .cases import Case
from .trial import Trial, git

SKILLS_IN = ".claude/skills"


def _logged(trial: Trial, program: str, real: Path, entry: Path) -> None:
    call = f"record({program!r}, {str(real)!r}, {str(trial.folder)!r}, {str(trial.call_log)!r})"
    entry.write_text(f"{Path(recorder.__file__).read_text(encoding='utf-8')}\n\n{call}\n", encoding="utf-8")
    entry.chmod(0o755)


def _install_skills(trial: Trial, home: Path) -> None:
    """Real copies, as `skills add` makes them, but without the expected answers."""
    for skill in SKILLS:
        unwanted = shutil.ignore_patterns("evals", "__pycache__", "*.egg-info")
        shutil.copytree(REPO / "skills" / skill, home / skill, ignore=unwanted)
        launcher = home / skill / "scripts" / "run.py"
        _logged(trial, "launcher", launcher.rename(launcher.with_name("launcher.py")), launcher)


def _install_harness(trial: Trial) -> None:
    package, programs = (trial.folder / "node_modules" / name for name in ("hedera-harness", ".bin"))
    for folder in (package, programs):
        folder.mkdir(parents=True)
    (package / "package.json").write_text(json.dumps({"name": "hedera-harness", "version": CURRENT}))
    shutil.copy(REPO / "tests" / "stand_in" / "hedera-harness", package / "cli.py")
    _logged(trial, "harness", package / "cli.py", programs / "hedera-harness")


def prepare(case: Case, folder: Path, skills: bool = True, skills_in: str = SKILLS_IN) -> Trial:
    folder = folder.resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refused(f"{folder} is not an empty folder")
    if Path(f"{folder}.evidence").exists():
        raise Refused(f"{folder}.evidence is left from another trial; remove it, or choose another folder")
    if folder.is_relative_to(REPO):
        raise Refused("choose a folder outside this checkout, where the model cannot come upon the answers")
    if not (folder / skills_in).resolve().is_relative_to(folder):
        raise Refused(f"the skills' folder {skills_in} is not inside the project")
    for layer in case.layers:
        shutil.copytree(layer, folder, dirs_exist_ok=True)
    trial = Trial(case, folder)
    if skills:
        _install_skills(trial, folder / skills_in)
    if case.harness:
        _install_harness(trial)
    for command in (("init", "--initial-branch=main"), ("add", "--all"), ("commit", "--message=Start")):
        git(folder, *command)
    trial.begin(skills)
    return trial
