#!/usr/bin/env bash
# Runs the demo in an environment of its own. Arguments go to `veingate demo`.
set -euo pipefail
# shellcheck source=environment.sh
. "$(dirname "$0")/environment.sh" console
exec .venv/bin/veingate demo "$@"
