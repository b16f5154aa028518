import subprocess
import sys
from pathlib import Path

TOOL = Path(__file__).parents[2] / "tools" / "kill_store.py"


def test_a_kill_at_any_moment_loses_nothing_and_leaves_nothing_half_done():
    done = subprocess.run([sys.executable, TOOL, "--kills", "18"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "18 kills" in done.stdout
