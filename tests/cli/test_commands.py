import csv
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import click
import cv2
import pytest

from support.sites import LONG_CODE, PASSPHRASE, hand, states
from veingate.cli import main
from veingate.recognition.bundle import shipped_path
from veingate.site import codes
from veingate.site.site import Site


def listed(veingate, *options):
    return {
        p["person"]: p["active"] for p in veingate("people", "list", "--json", *options).objects
    }


def test_a_membership_from_start_to_end(veingate):
    veingate("people", "add", "member-01", "--code", "-", typed=f"{LONG_CODE}\n")
    veingate("people", "add", "member-02", "--until", "31 Jan 2020")
    assert listed(veingate) == {"member-01": True, "member-02": False}
    veingate("people", "set", "member-02", "--until", "none", "--admin")
    veingate("people", "revoke", "MEMBER-01")
    veingate("people", "add", "member-01", "--until", "2099-01-01", status=2)
    assert listed(veingate) == {"member-01": False, "member-02": True}
    assert veingate("people", "show", "member-01", "--json").objects[0]["codes"]
    veingate("people", "rename", "member-02", "member-03")
    assert "--yes" in veingate("people", "erase", "member-01", status=2).err
    veingate("people", "erase", "member-01", typed="n\n", status=1)
    veingate("people", "erase", "member-01", typed="y\n")
    assert listed(veingate) == {"member-03": True}
    assert "member-01" not in veingate("log").out
    assert all(event["by"] for event in veingate("log", "--json").objects)


def test_groups_and_holidays(veingate):
    veingate("groups", "set", "evening", "--hours", "mon-fri 18-22")
    veingate("people", "add", "member-01", "--group", "Evening")
    (group,) = veingate("groups", "list", "--json").objects
    assert (group["hours"], group["people"]) == ("mon-fri 18-22", 1)
    veingate("groups", "remove", "evening", status=2)
    veingate("people", "set", "member-01", "--group", "none")
    veingate("groups", "remove", "evening")
    veingate("holidays", "add", "2027-12-25", "2027-12-26")
    veingate("holidays", "remove", "2027-12-26")
    assert veingate("holidays", "list", "--json").objects == [
        {"holiday": "2027-12-25", "weekday": "Saturday"}
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["people", "list", "--site", "elsewhere"], "no site in elsewhere"),
        (["--site", "elsewhere", "log"], "no site in elsewhere"),
        (["init"], "already holds a site"),
        (["init", "--site", "new", "--model", "absent"], "absent"),
        (["init", "--site", "new", "--timezone", "Mars"], "not a time zone"),
        (["people", "revoke", "nobody"], "Nobody is called 'nobody'"),
        (["people", "revoke", "\udcff"], "Nobody is called"),
        (["people", "add", " "], "1 to 100 characters"),
        (["people", "add", "a", "--until", "01/02/2028"], "--until: '01/02/2028' could be"),
        (["people", "add", "a", "--from", "2028-01-02", "--until", "2028-01-01"], "last day"),
        (["people", "add", "a", "--code", "12"], "4 to 32"),
        (["people", "add", "a", "--group", "staff"], "no group 'staff'"),
        (["people", "import", "absent.csv", "--yes"], "absent.csv: No such file"),
        (["people", "export", "door/veingate.key"], "site's own files"),
        (["groups", "set", "a", "--hours", "9-5"], "24-hour clock"),
        (["enroll", "a"], "--consent"),
        (["enroll", "a", "absent.png", "--consent"], "absent.png"),
        (["backup", "saved"], "VEINGATE_PASSPHRASE"),
        (["model", "use", "absent"], "absent"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(veingate, arguments, message):
    (line,) = veingate(*arguments, status=2).err.splitlines()
    assert message in line
    assert len(veingate("log", "--json").objects) == 1
    assert [path.name for path in Path().iterdir()] == ["door"]


def test_import_shows_what_it_will_do_and_asks(veingate):
    Path("list.csv").write_text("Name;Phone\x1b[2J\n=1+1;5\n")
    asked = veingate("people", "import", "list.csv", typed="\n", status=1)
    assert "Added: 1 (=1+1)" in asked.err
    assert "\x1b" not in asked.err
    veingate("people", "import", "list.csv", "--preview")
    assert listed(veingate) == {}
    veingate("people", "import", "list.csv", "--yes")
    veingate("people", "export", "out.csv")
    assert Path("out.csv").read_bytes().decode("utf-8-sig") == veingate("people", "export").out
    rows = list(csv.reader(veingate("log", "--csv", "--person", "=1+1").out.splitlines()))
    assert [row[1:3] for row in rows[1:]] == [["person_added", "'=1+1"]]


def test_the_log_is_filtered_and_checked(veingate):
    for name in ("member-01", "member-02"):
        veingate("people", "add", name)
    (newest,) = veingate("log", "--json", "--event", "person_added", "--last", 1).objects
    assert newest["person"] == "member-02"
    today = newest["time"][:10]
    assert veingate("log", "--json", "--since", today, "--until", today).objects[-1] == newest
    assert veingate("log", "--until", "2020-01-01").out == ""
    veingate("log", "--verify")
    with closing(sqlite3.connect("door/veingate.db", isolation_level=None)) as connection:
        connection.execute("delete from audit where id = 2")
    assert "tampered" in veingate("log", "--verify", status=1).out


def test_a_restore_without_a_ledger_warns_and_waits_for_a_yes(veingate, monkeypatch):
    veingate("people", "add", "member-01")
    assert "no_backup" in veingate("status", "--json", status=1).out
    veingate("backup", "saved", typed=f"{PASSPHRASE}\n")
    veingate("people", "revoke", "member-01")
    monkeypatch.setenv("VEINGATE_PASSPHRASE", PASSPHRASE)
    assert "No ledger" in veingate("restore", "saved", "--site", "new", status=2).err
    veingate("people", "list", "--site", "new", status=2)
    veingate("restore", "saved", "--site", "new", "--ledger", "door/ledger.jsonl", "--yes")
    assert listed(veingate, "--site", "new") == {"member-01": False}


def test_status_notices_a_wired_door_that_is_not_running(veingate):
    veingate("clock", "--confirm")
    settings = Path("door/veingate.toml")
    settings.write_text(settings.read_text().replace("[wiring]", '[wiring]\nchip = "x"\nlight = 4'))
    assert "door_stopped" in veingate("status", "--json", status=1).out


def test_a_scenarios_command_acts_on_its_site_and_keeps_standard_output_clean(
    veingate, site, capsys
):
    assert main.run_against(site, ["people", "add", "member-01", "--site", "door"]) == 0
    assert main.run_against(site, ["people", "erase", "member-01"]) == 2
    assert capsys.readouterr().out == ""
    assert states(site) == {"member-01": "active"}
    assert listed(veingate) == {}


def test_everyday_commands_do_not_load_numpy(veingate):
    script = (
        "import sys; from veingate.cli.main import run\n"
        "statuses = [run(words.split()) for words in ('--help', 'people list', 'log', 'upkeep')]\n"
        "sys.exit(any(statuses) or 'numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_every_command_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
    assert [name for name in main.COMMANDS if f"`{name}" not in manual] == []
    for group in ("people", "groups", "holidays", "model"):
        names = main.veingate.get_command(click.Context(main.veingate), group).commands
        assert [name for name in names if f"`{group} {name}" not in manual] == []


def test_a_thermal_site_only_verifies_and_wants_the_hand_after_the_code(veingate, monkeypatch):
    monkeypatch.setenv("VEINGATE_SITE", "thermal")
    veingate("init", "--modality", "thermal")
    for identity, take in [(1, 0), (1, 1), (1, 2), (1, 3), (2, 0)]:
        cv2.imwrite(f"{identity}-{take}.png", hand(identity, take, "thermal"))
    for name in ("member-01", "same-shape"):
        veingate("enroll", name, "1-0.png", "1-1.png", "1-2.png", "--consent")
    veingate("verify", "member-01", "1-3.png")
    veingate("verify", "member-01", "2-0.png", status=1)
    assert "veingate verify" in veingate("identify", "1-3.png", status=2).err
    assert "thermal door" in veingate("model", "use", shipped_path("palm"), status=2).err
    veingate("people", "set", "member-01", "--code", LONG_CODE)
    assert not codes.look_up(Site.open(Path("thermal")), LONG_CODE).opens_alone
