"""Running the command line in this process."""

import io
import json
from dataclasses import dataclass

import pytest

from veingate.cli.main import run


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(name="veingate")
def veingate_fixture(tmp_path, monkeypatch, capsys):
    """Runs a command in a scratch folder, against a new site, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VEINGATE_SITE", str(tmp_path / "door"))
    monkeypatch.delenv("VEINGATE_PASSPHRASE", raising=False)

    def veingate(*arguments, status=0, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        result = Result(run([str(argument) for argument in arguments]), *capsys.readouterr())
        assert result.status == status, result
        return result

    veingate("init", "--timezone", "UTC")
    return veingate
