#!/usr/bin/env bash
# Installs from a git URL, which builds the wheel, and runs the demo outside the checkout.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${PYTHON:-python3}" -m venv plain
plain/bin/pip install --quiet --disable-pip-version-check "git+file://$repository"
for modality in palm finger thermal; do
    plain/bin/veingate demo --modality "$modality" --json > events.jsonl
    grep -q '"granted"' events.jsonl
    grep -q '"denied"' events.jsonl
done
plain/bin/python -c "
from importlib.util import find_spec
assert find_spec('veingate_models') and not find_spec('torch')"
echo "The installed package runs every demo."
