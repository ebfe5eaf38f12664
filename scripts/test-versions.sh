#!/usr/bin/env bash
# Runs the quick tests, and the slow ones marked `every_python`, in a throw-away environment.
# `test-versions.sh PYTHON oldest|newest` chooses the Python and the versions of our three libraries.
set -euo pipefail
cd "$(dirname "$0")/.."
unset PYTHONDONTWRITEBYTECODE # or each child process compiles the package again
case ${2:-} in
  oldest) pins=$(sed -n '/^dependencies/p' pyproject.toml | grep -oE '[a-z.-]+>=[0-9.]+' | sed 's/>=/==/') ;;
  newest) pins= ;;
  *) echo "usage: $0 PYTHON oldest|newest" >&2 && exit 2 ;;
esac
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
"$1" -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --editable '.[test]' $pins
"$venv/bin/python" -m pip list --disable-pip-version-check | grep -iE '^(pyyaml|ruamel.yaml|markdown-it-py) '
"$venv/bin/python" -m pytest --numprocesses auto -m 'not slow or every_python'
