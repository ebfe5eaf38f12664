"""Fixture apps, for each package manager."""

import json
import re
import shutil
import subprocess
from pathlib import Path

REPO = Path(__file__).resolve().parents[1]
APPS = REPO / "evals" / "fixtures" / "apps"
LOCKFILES = {"yarn": "yarn.lock", "npm": "package-lock.json", "pnpm": "pnpm-lock.yaml"}
VERSIONS = {"yarn": "yarn@3.2.3", "npm": "npm@10.8.2", "pnpm": "pnpm@9.15.0"}


def _copy(name, root, manager):
    shutil.copytree(APPS / name, root, dirs_exist_ok=True)
    (lockfile,) = (root / name for name in LOCKFILES.values() if (root / name).exists())
    lockfile.rename(root / LOCKFILES[manager])
    return root


def plain(root, manager="npm"):
    """A Next.js app with no workspaces, whose manager shows only in its lockfile."""
    return _copy("plain", root, manager)


def scaffold(root, manager="yarn"):
    """An app in the shape of Scaffold HBAR."""
    manifest = json.loads((_copy("scaffold", root, manager) / "package.json").read_text())
    manifest["packageManager"] = VERSIONS[manager]
    if manager != "yarn":
        inside = r"npm run \2 -w \1" if manager == "npm" else r"pnpm --filter \1 \2"
        for name, line in manifest["scripts"].items():
            line = re.sub(r"yarn workspace (\S+) (\S+)", inside, line)
            manifest["scripts"][name] = line.replace("yarn ", f"{manager} run ")
        manifest["workspaces"] = manifest["workspaces"]["packages"]
    if manager == "pnpm":
        (root / "pnpm-workspace.yaml").write_text(f"packages: {json.dumps(manifest.pop('workspaces'))}\n")
    (root / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    return root


def install_harness(root, version="2.0.0-rc.4"):
    """The stand-in, where a package manager would put the real one. It is run only in a git repository."""
    modules = root / "node_modules"
    for folder in (".bin", "hedera-harness"):
        (modules / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(REPO / "tests" / "stand_in" / "hedera-harness", modules / ".bin")
    (modules / "hedera-harness" / "package.json").write_text(json.dumps({"version": version}))
    if not any((folder / ".git").exists() for folder in (root, *root.parents)):
        subprocess.run(["git", "init", "-q", root], check=True)
    return root
