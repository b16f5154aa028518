#!/usr/bin/env bash
# Runs the door's tests on a Jetson's Python 3.10 with Pi OS Bookworm's NumPy and OpenCV,
# and with tflite-runtime as its LiteRT.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PYENV_VERSION=3.10  # Selects it where pyenv is installed.
python=$(pyenv which python3.10 2> /dev/null || command -v python3.10 || true)
if [ -z "$python" ]; then
    micromamba create --quiet --yes --prefix "$scratch/conda" --channel conda-forge python=3.10
    python=$scratch/conda/bin/python
fi
"$python" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check . \
    numpy==1.24.2 opencv-python-headless==4.11.0.86 tflite-runtime==2.14.0 hypothesis pytest pytest-xdist
"$scratch/venv/bin/pytest" -q --numprocesses 2 \
    tests/{access,hardware,recognition,service,site,store,thermal}
