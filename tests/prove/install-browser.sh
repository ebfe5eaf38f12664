#!/usr/bin/env bash
# Installs what the browser tests drive: Debian's Chromium, and Playwright into .clients/, which git ignores.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
version=1.61.1

if ! command -v chromium >/dev/null; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update --quiet
  "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends chromium
fi
if ! grep -qs "\"version\": \"$version\"" .clients/browser/node_modules/playwright/package.json; then
  npm install --prefix .clients/browser --ignore-scripts --no-audit --no-fund --loglevel error "playwright@$version"
fi
chromium --version
