import sys
import time

import pytest

from veingate import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_slow_work_shows_on_a_terminal_only_and_loses_no_item(terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    assert list(progress.tracked(range(5), "counting")) == [0, 1, 2, 3, 4]
    assert ("counting:  20%" in capsys.readouterr().err) == terminal


def test_a_long_step_shows_until_it_ends_even_in_an_error(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(OSError), progress.waiting("copying"):
        while "copying: " not in capsys.readouterr().err:
            time.sleep(0.05)
        raise OSError
    assert capsys.readouterr().err.endswith("\r")
