import json
import subprocess
import sys
from pathlib import Path

BENCHMARK = Path(__file__).parents[1] / "tools/benchmark.py"


def test_the_wide_mode_times_a_feature_at_both_sizes():
    options = [
        "wide",
        "--modality",
        "thermal",
        "--interface",
        "library",
        "--people",
        "20",
        "--json",
    ]
    lines = subprocess.check_output([sys.executable, BENCHMARK, *options], text=True).splitlines()
    rows = {row["feature"]: row for row in map(json.loads, lines)}
    assert {"usual", "large", "growth"} <= rows["thermal library: add everybody"].keys()
