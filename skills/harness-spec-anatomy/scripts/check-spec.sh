#!/usr/bin/env bash
# `bash check-spec.sh ROOT` means `harness-spec check ROOT`.
here=${BASH_SOURCE[0]%/*}
[ "$here" = "${BASH_SOURCE[0]}" ] && here=.
exec python3 "$here/run.py" check "$@"
