# shellcheck shell=bash
# Sourced by the other scripts: makes .venv, with veingate and the extras named in $1.
cd "$(dirname "$0")/.." || exit
echo "Installing into .venv. The first time takes a minute." >&2
[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
