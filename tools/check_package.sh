#!/usr/bin/env bash
# Installs from a git URL, which builds the wheel, and outside the checkout runs the demo and a
# site's life, as the README tells it.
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
plain/bin/python -c "
import cv2
from veingate.simulation.hands import render_hand
for take in range(4):
    cv2.imwrite(f'{take}.png', render_hand('palm', 2, take))"
export PATH=$scratch/plain/bin:$PATH VEINGATE_SITE=front-door VEINGATE_PASSPHRASE="four words make one"
veingate init
veingate enroll member-01 0.png 1.png 2.png --consent
echo '{"at": 1, "show": "3.png"}' > visit.jsonl
veingate simulate visit.jsonl | grep 'granted.*member-01'
veingate backup saved
veingate people revoke member-01
veingate restore saved --site elsewhere --ledger front-door/ledger.jsonl --yes
{ veingate identify 3.png --site elsewhere || [ $? -eq 1 ]; } | grep 'member-01.*revoked'
echo "The installed package runs every demo, and a site from start to restore."
