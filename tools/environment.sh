# shellcheck shell=bash
# Sourced by the other scripts: makes .venv, with veingate and the extras named in $1.
cd "$(dirname "$0")/.." || exit
[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".${1:+[$1]}"
