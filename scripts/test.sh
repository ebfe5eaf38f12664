#!/usr/bin/env bash
# Sets up .venv and runs the quick tests. Arguments go to pytest: `-m slow` runs the slow tests, `-m ''` all.
set -euo pipefail
cd "$(dirname "$0")/.."
unset PYTHONDONTWRITEBYTECODE # or each child process compiles the package again
[ -x .venv/bin/python ] || python3 -m venv .venv
if ! cmp -s pyproject.toml .venv/installed-pyproject.toml; then
  .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[test]'
  cp pyproject.toml .venv/installed-pyproject.toml
fi
exec .venv/bin/python -m pytest --numprocesses auto -m 'not slow' "$@"
