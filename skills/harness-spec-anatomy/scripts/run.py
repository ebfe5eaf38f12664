#!/usr/bin/env python3
"""Runs harness-spec from a skill's folder. This file is the same in all three skills."""

from __future__ import annotations

import os
import sys


def stop(reason: object) -> int:
    print(f"harness-spec: {reason}", file=sys.stderr)
    return 2


def main() -> int:
    if sys.hexversion < 0x030900F0:
        return stop("Python 3.9 or newer is needed")
    scripts = os.path.dirname(os.path.realpath(__file__))
    skill = os.path.dirname(scripts)
    # Some installers drop the link to the package. The anatomy skill, beside this one, has the real folder.
    homes = (scripts, os.path.join(os.path.dirname(skill), "harness-spec-anatomy", "scripts"))
    home = next((home for home in homes if os.path.isfile(os.path.join(home, "harness_spec", "__init__.py"))), None)
    if not home:
        return stop("its code is missing. Install the harness-spec-anatomy skill beside this one")
    sys.path.insert(0, home)
    os.environ["HARNESS_SPEC_SKILL"] = skill

    # Bytecode beside a skill that is installed in the project would leave the tree dirty, which blocks a run.
    in_host_folder = os.path.basename(os.path.dirname(os.path.dirname(skill))).startswith(".")
    keep_clean = in_host_folder and not sys.dont_write_bytecode
    sys.dont_write_bytecode = sys.dont_write_bytecode or keep_clean

    from harness_spec.bootstrap import SetupFailed, cache_folder, ensure_libraries

    if keep_clean:
        sys.pycache_prefix, sys.dont_write_bytecode = f"{cache_folder()}-bytecode", False
    try:
        ensure_libraries()
    except SetupFailed as error:
        return stop(error)

    from harness_spec.cli.main import main as run

    return run()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        stop("interrupted")
        sys.exit(130)
