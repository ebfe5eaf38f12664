#!/usr/bin/env bash
# Lints all of the project's JavaScript, and checks the format of the acceptance kit. Pass --write to fix what it can.
set -euo pipefail
cd "$(dirname "$0")/.."
version=2.6.12

if ! grep -qs "\"version\": \"$version\"" .clients/biome/node_modules/@biomejs/biome/package.json; then
  npm install --prefix .clients/biome --ignore-scripts --no-audit --no-fund --loglevel error "@biomejs/biome@$version"
fi
exec .clients/biome/node_modules/.bin/biome check --error-on-warnings "$@" .
