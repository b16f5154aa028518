#!/usr/bin/env bash
# Runs the demo in an environment of its own. Arguments go to `veingate demo`.
set -euo pipefail
. "$(dirname "$0")/environment.sh" console
exec .venv/bin/veingate demo "$@"
