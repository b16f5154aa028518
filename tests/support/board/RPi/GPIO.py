"""RPi.GPIO on files in $FAKE_BOARD, so that a line keeps its level when its owner is killed."""

import fcntl
import os
import time
from pathlib import Path

BCM, OUT, IN, PUD_OFF, PUD_UP = 11, 0, 1, 20, 22
_claimed = {}


def _file(name):
    return Path(os.environ["FAKE_BOARD"], str(name))


def setmode(new_mode):
    assert new_mode == BCM


def setwarnings(value):
    pass


def setup(chanlist, direction, pull_up_down=PUD_OFF, initial=None):
    claim = _file(f"{chanlist}.claim").open("w")
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        claim.close()
        raise RuntimeError("GPIO busy") from None
    _claimed[chanlist] = claim
    if direction == OUT:
        output(chanlist, initial)
    else:
        assert pull_up_down == PUD_UP


def output(channel, value):
    assert channel in _claimed
    while value and _file(f"{channel}.hang").exists():
        time.sleep(0.05)
    with _file(f"{channel}.trace").open("a") as trace:
        trace.write(f"{time.monotonic()} {int(value)}\n")


def input(channel):
    assert channel in _claimed
    return int(not _file(f"{channel}.closed").exists())


def cleanup(chanlist=None):
    _claimed.pop(chanlist).close()
