"""`simulate`, `demo` and `aim` as they are typed, and the scenario file."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.doors import MEMBER, NEWCOMER, STRANGER, stocked_site
from support.fake_board import hardware_toml
from support.sites import LONG_CODE, hand
from veingate.cli.main import run
from veingate.errors import VeingateError
from veingate.simulation.scenario import ACTIONS, read_scenario
from veingate.site import log
from veingate.site.settings import SETTINGS_FILE


@pytest.fixture
def veingate(capsys):
    def call(*arguments):
        status = run([*map(str, arguments), "--json"])
        output = capsys.readouterr()
        return status, [json.loads(line) for line in output.out.splitlines()], output.err

    return call


def scenario(folder, *steps):
    (path := folder / "scenario.jsonl").write_text("\n".join(map(json.dumps, steps)))
    return path


def outline(events, kinds=("granted", "denied", "enrolled", "ran")):
    return [
        (e["event"], e.get("reason") or e.get("person") or e.get("status"))
        for e in events
        if e["event"] in kinds
    ]


@pytest.mark.parametrize("modality", ["palm", "finger", "thermal"])
def test_the_demo_enrols_admits_refuses_and_revokes(veingate, modality):
    status, events, _ = veingate("demo", "--modality", modality)
    assert status == 0
    assert outline(events) == [
        ("enrolled", "member-01"),
        ("granted", "member-01"),
        ("denied", "unknown_hand"),
        ("denied", "revoked"),
    ]


def test_a_scenario_runs_on_a_copy_with_paths_relative_to_itself(veingate, stocked, tmp_path):
    for name, picture in {
        "m": (MEMBER, 3),
        "s": (STRANGER, 0),
        **{n: (NEWCOMER, n) for n in range(4)},
    }.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), hand(*picture))
    path = scenario(
        tmp_path,
        {"at": 1, "show": "m.png"},
        {"at": 2, "show": None},
        {"at": 3, "run": ["people", "revoke", "member-01", "--site", str(stocked.folder)]},
        {"at": 3, "run": ["people", "revoke", "nobody"]},
        {"at": 3, "run": ["run"]},
        {"at": 3, "run": ["identify", "s.png"]},
        {"at": 4, "show": "m.png"},
        {"at": 5, "show": None},
        {"at": 6, "run": ["enroll", "member-03", "--consent"]},
        {"at": 7, "press": "enroll"},
        {"at": 8, "show": ["0.png", "1.png", "2.png"]},
        {"at": 11, "show": None},
        {"at": 12, "restart": True},
        {"at": 86_400 * 20, "show": "3.png"},
    )
    before = list(log.events(stocked))
    status, events, _ = veingate("simulate", path, "--site", stocked.folder)
    assert status == 0
    assert outline(events) == [
        ("granted", "member-01"),
        *[("ran", status) for status in (0, 2, 2, 1)],
        ("denied", "revoked"),
        ("ran", 0),
        ("enrolled", "member-03"),
        ("granted", "member-03"),
    ]
    assert [e["at"] for e in events] == sorted(e["at"] for e in events)
    assert not outline(events, ("fault", "alarm"))
    assert list(log.events(stocked)) == before


def test_real_time_uses_the_site_itself_unless_it_is_wired(veingate, tmp_path):
    site = stocked_site(tmp_path / "site")
    path = scenario(tmp_path, {"at": 0, "type": LONG_CODE}, {"at": 1.5, "end": True})
    assert veingate("simulate", path, "--real-time", "--site", site.folder)[0] == 0
    assert outline(log.events(site), ("granted",)) == [("granted", "member-02")]
    (site.folder / SETTINGS_FILE).write_text(hardware_toml())
    status, events, message = veingate("simulate", path, "--real-time", "--site", site.folder)
    assert (status, events, "wired to a real door" in message) == (2, [], True)
    site.close()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"at": 1, "pres": "exit"}', "`pres`"),
        ('{"at": 1, "press": "open"}', "'open'"),
        ('{"at": -1, "end": true}', r"\$.at"),
        ('{"at": 1e99, "end": true}', r"\$.at"),
        ('{"at": 1}', "exactly one"),
        ('{"at": 1, "input": "fire"}', '"on"'),
        ('{"at": 1, "type": 1234}', "str"),
        ('{"at": 1, "clock": "2027-03-01T09:00:00"}', "timezone"),
        ('{"at": 1, "clock": "0001-01-01T00:00:00+09:00"}', "year"),
        ('{"at": 1, "show": "missing.png"}', "missing.png"),
        ('{"at": 1, "show": ', "truncated"),
        ("[" * 100_000, "object"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_step_is_refused_by_line_and_cause(tmp_path, line, cause):
    (path := tmp_path / "bad.jsonl").write_text('{"at": 0, "press": "exit"}\n\n' + line)
    with pytest.raises(VeingateError, match=f"line 3: .*{cause}"):
        read_scenario(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_scenario_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = scenario(tmp_path, {"at": 2, "end": True}, {"at": 1, "press": "exit"})
    clean = read_scenario(path)
    path.write_bytes((path.read_text().replace("\n", " \r\n\r\n") + "\r\n").encode(encoding))
    assert read_scenario(path) == clean
    assert clean[0].press == "exit"


VALUES = st.recursive(st.none() | st.booleans() | st.floats() | st.text(), st.lists, max_leaves=3)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.dictionaries(st.sampled_from([*ACTIONS, "on"]), VALUES, max_size=2))
def test_any_step_is_read_or_refused_cleanly(tmp_path_factory, fields):
    path = scenario(tmp_path_factory.getbasetemp(), {"at": 1} | fields)
    try:
        assert read_scenario(path)[0].at == 1
    except VeingateError as error:
        assert "line 1" in str(error)


def moved(frame, scale=1.0, right=0):
    matrix = cv2.getRotationMatrix2D((320, 280), 0, scale) + np.array([[0, 0, right], [0, 0, 0]])
    return cv2.warpAffine(frame, matrix, frame.shape[::-1], borderValue=10)


@pytest.mark.parametrize(
    ("degrade", "subject", "advice"),
    [
        (lambda frame: frame, "hand", "good"),
        (lambda frame: frame * 0, "hand", "Show one open hand"),
        (lambda frame: moved(frame, scale=0.5), "distance", "Too far"),
        (lambda frame: moved(frame, right=170), "centring", "right"),
        (lambda frame: cv2.GaussianBlur(frame, (0, 0), 7), "focus", "Blurred"),
        (lambda frame: frame // 5, "exposure", "Too dark"),
        (lambda frame: cv2.multiply(frame, 2.2), "exposure", "Too bright"),
    ],
)
def test_aim_gives_the_matching_advice(veingate, stocked, tmp_path, degrade, subject, advice):
    cv2.imwrite(str(tmp_path / "hand.png"), degrade(hand(MEMBER, 3)))
    status, [result], _ = veingate("aim", tmp_path / "hand.png", "--site", stocked.folder)
    assert advice in result[subject]
    assert status == (0 if advice == "good" else 1)
