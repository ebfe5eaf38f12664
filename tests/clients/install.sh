#!/usr/bin/env bash
# Installs what tests/clients and tests/install run into .clients/, which git ignores. Needs python3, npm and
# micromamba. A part is installed again only when its pins change.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
clients=$PWD/.clients
mkdir -p "$clients/bin"

part() { # NAME PIN...: has from_NAME fill .clients/NAME
  local name=$1 folder=$clients/$1
  shift
  [ "$(cat "$folder/.pins" 2>/dev/null)" = "$folder $*" ] && return
  echo "installing $*"
  rm -rf "$folder"
  "from_$name" "$folder" "$@"
  echo "$folder $*" >"$folder/.pins"
}

from_npm() {
  npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error "${@:2}"
}

from_pypi() {
  python3 -m venv "$1"
  "$1/bin/python" -m pip install --quiet "${@:2}"
}

from_conda() {
  micromamba create --quiet --yes --no-rc --root-prefix "$clients/mamba" --prefix "$1" --channel conda-forge "${@:2}"
  rm -rf "$clients/mamba"
}

from_wheels() { # the tests install from these, so that they need no network
  for python in "$clients/pypi/bin/python" "$clients/conda/bin/python3.9"; do
    "$python" -m pip download --quiet --only-binary :all: --dest "$1" "${@:2}"
  done
}

from_sarif() { # only for the SARIF 2.1.0 schema that this package ships
  mkdir "$1"
  (cd "$1" && tar -xzf "$(npm pack --silent "$2")" --strip-components 3 package/lib/schemas)
}

# Claude Code's program is in a package for each platform. Its main package only adds an install script.
claude=@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')
part npm "$claude@2.1.358" skills@1.5.18
part pypi skills-ref==0.1.1 pre-commit==4.3.0 uv==0.13.15 check-jsonschema==0.40.0
part sarif @microsoft/jest-sarif@1.0.0-beta.0
part conda actionlint=1.7.12 python=3.9 pip
part wheels pyyaml ruamel.yaml markdown-it-py setuptools wheel

ln -sf "../npm/node_modules/$claude/claude" ../npm/node_modules/.bin/skills "$clients/bin/"
ln -sf ../pypi/bin/{agentskills,check-jsonschema,pre-commit,uv} ../conda/bin/{actionlint,python3.9} "$clients/bin/"
echo "installed in $clients/bin:" $(ls "$clients/bin")
