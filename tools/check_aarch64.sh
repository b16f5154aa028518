#!/bin/bash
# Runs veingate on the aarch64 wheels, under qemu's model of a Raspberry Pi 4's core, and checks
# that it agrees with this computer: the demo's events, and who matches hands enrolled here.
#
# Needs Debian 12, qemu-user-static, and `python` from an environment that has veingate.
# Usage: tools/check_aarch64.sh [CACHE_FOLDER]. It installs nothing on this computer.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
cache=$(realpath -m "${1:-$source/build/aarch64}")
root=$cache/root
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unpack_python() {
    mkdir -p "$work"/apt/{lists,archives}/partial "$root/proc"
    touch "$work/apt/status"
    local apt=(apt-get --quiet=2 -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State=$work/apt" -o "Dir::State::status=$work/apt/status"
        -o "Dir::Cache=$work/apt" -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends python3.11 libstdc++6
    for package in "$work"/apt/archives/*.deb; do
        dpkg --extract "$package" "$root"
    done
    # onnxruntime crashes at import unless this file describes an Arm core.
    printf 'processor\t: 0\nFeatures\t: fp asimd evtstrm crc32 cpuid\nCPU implementer\t: 0x41
CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n' >"$root/proc/cpuinfo"
    touch "$root/complete"
}

install_wheels() {
    local platforms=(--platform manylinux2014_aarch64)
    for glibc in {17..36}; do
        platforms+=(--platform "manylinux_2_${glibc}_aarch64")
    done
    python -m pip wheel --quiet --no-deps --wheel-dir "$work" "$source"
    # NumPy is held at the version that Pi OS Bookworm's camera libraries need.
    python -m pip install --quiet --no-warn-conflicts --no-compile --target "$work/wheels" --only-binary :all: \
        --python-version 3.11 "${platforms[@]}" "$work"/veingate-*.whl numpy==1.24.2
}

main="from veingate.cli.main import main; main()"
here() { python -c "$main" "$@"; }
there() {
    PYTHONPATH=$work/wheels qemu-aarch64-static -cpu cortex-a72 -L "$root" \
        "$root/usr/bin/python3.11" -c "$main" "$@"
}
outcomes() {
    python -c 'import json, sys
for line in map(json.loads, sys.stdin):
    if line.get("event") not in ("hint", "warning"):
        print(*(line.get(key) for key in ("image", "event", "person", "reason")))'
}

[ -e "$root/complete" ] || unpack_python
install_wheels

cd "$work"
python -c 'import cv2
from veingate.simulation.hands import render_hand
for hand in range(8):
    for take in range(5):
        cv2.imwrite(f"{hand}-{take}.png", render_hand("palm", hand, take))'
export VEINGATE_SITE=$work/site
here init >/dev/null 2>&1
for hand in 0 1 2 3; do
    here enroll "member-0$hand" "$hand"-[012].png --consent >/dev/null
done
for computer in here there; do
    "$computer" demo --json 2>/dev/null | outcomes >"$computer.txt"
    # Status 1 only says that some of the hands are strangers.
    { "$computer" identify --json ./?-[34].png || [ $? -eq 1 ]; } | outcomes >>"$computer.txt"
done
diff here.txt there.txt
echo "aarch64 agrees on the demo and on $(grep -c png there.txt) pictures," \
    "$(grep -c 'png.*member' there.txt) of which match a member."
