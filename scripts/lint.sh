#!/usr/bin/env bash
# Checks the Python code without running it: style, types, layers and complexity. It needs the `lint` extra in .venv.
set -euo pipefail
cd "$(dirname "$0")/.."

.venv/bin/ruff check .
.venv/bin/ruff format --check .
.venv/bin/mypy
.venv/bin/lint-imports --no-cache

# radon also counts `and`, `or` and comprehensions, which ruff does not. Its rank D starts at 21.
too_complex=$(.venv/bin/radon cc --show-complexity --min D skills/harness-spec-anatomy/scripts evals hooks scripts tests)
if [ -n "$too_complex" ]; then
  printf 'Split these functions. Their complexity is over 20:\n%s\n' "$too_complex" >&2
  exit 1
fi
