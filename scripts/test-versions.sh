#!/usr/bin/env bash
# The quick tests in a throw-away environment: `test-versions.sh PYTHON oldest|newest`, for our three libraries.
set -euo pipefail
cd "$(dirname "$0")/.."
case ${2:-} in
  oldest) pins=$(sed -n '/^dependencies/p' pyproject.toml | grep -oE '[a-z.-]+>=[0-9.]+' | sed 's/>=/==/') ;;
  newest) pins= ;;
  *) echo "usage: $0 PYTHON oldest|newest" >&2 && exit 2 ;;
esac
venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
"$1" -m venv "$venv"
"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable '.[test]' $pins
"$venv/bin/python" -m pip list --disable-pip-version-check | grep -iE '^(pyyaml|ruamel.yaml|markdown-it-py) '
"$venv/bin/python" -m pytest --numprocesses auto
