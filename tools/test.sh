#!/usr/bin/env bash
# Runs the tests in an environment of its own. Arguments go to pytest.
set -euo pipefail
# shellcheck source=environment.sh
. "$(dirname "$0")/environment.sh" test
exec .venv/bin/pytest --numprocesses auto --maxprocesses 4 "$@"
