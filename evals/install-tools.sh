#!/usr/bin/env bash
# Installs what the create study needs on Debian: a browser, and the programs for its stand-in network.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
bash tests/prove/install-browser.sh

for program in ip certutil openssl curl; do
  command -v "$program" >/dev/null && continue
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update --quiet
  "${as_root[@]}" apt-get install --quiet --yes --no-install-recommends iproute2 libnss3-tools openssl curl
done
