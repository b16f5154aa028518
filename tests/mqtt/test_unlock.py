"""Remote unlock commands, signed by the script that the manual gives."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.broker import signed_unlock
from support.sites import ADMIN, edit_settings, make_site
from veingate.site import remote_unlock
from veingate.site.clock import SystemClock
from veingate.site.dropped import Dropped
from veingate.site.site import Site

MANUAL = Path(__file__).parents[2] / "docs" / "home-assistant.md"


@pytest.fixture
def key(site):
    edit_settings(site, "remote_unlock = false", "remote_unlock = true")
    return remote_unlock.give_key(site, "home-assistant", by=ADMIN)


def outcome(site, payload, retained=False):
    try:
        return remote_unlock.accept(site, payload, retained=retained)
    except Dropped as dropped:
        return dropped.reason


def test_it_is_off_by_default_even_with_a_key(site):
    key = remote_unlock.give_key(site, "home-assistant", by=ADMIN)
    assert outcome(site, signed_unlock(site, key)) == "remote_unlock_off"


def test_a_command_works_once_even_across_a_restart(site, key):
    command = signed_unlock(site, key)
    assert outcome(site, command) == "home-assistant"
    assert outcome(Site.open(site.folder, site.clock), command) == "repeated"


def test_a_retained_or_early_command_does_not_work_later_either(site, key):
    retained, early = signed_unlock(site, key), signed_unlock(site, key, offset_s=60)
    assert [outcome(site, retained, True), outcome(site, early)] == ["retained", "late"]
    assert outcome(site, retained) == "repeated"
    site.clock.at += 60
    assert outcome(site, early) == "repeated"


def test_a_late_command_or_an_untrusted_clock_opens_nothing(site, key):
    assert outcome(site, signed_unlock(site, key, offset_s=-6)) == "late"
    site.clock.synchronised = False
    assert outcome(site, signed_unlock(site, key)) == "clock_untrusted"


def test_a_command_holds_for_one_key_door_and_moment(site, key, tmp_path):
    remote_unlock.give_key(site, "phone", by=ADMIN)
    command = json.loads(signed_unlock(site, key))
    for forged in [
        json.dumps(command | {"at": command["at"] + 1}).encode(),
        json.dumps(command | {"by": "phone"}).encode(),
        signed_unlock(site, "0" * 64),
        signed_unlock(make_site(tmp_path / "other"), key),
    ]:
        assert outcome(site, forged) == "unauthenticated"
    remote_unlock.give_key(site, "home-assistant", by=ADMIN)
    assert outcome(site, signed_unlock(site, key)) == "unauthenticated"


@settings(max_examples=100)
@given(
    payload=st.binary()
    | st.sampled_from([b"UNLOCK", b"[" * 999, b" " * 5000, b'{"by": "\xff"}'])
    | st.fixed_dictionaries(
        {
            "by": st.just("home-assistant") | st.text(),
            "at": st.integers() | st.floats() | st.none(),
            "signature": st.text() | st.just("a" * 64),
        }
    ).map(lambda command: json.dumps(command).encode())
)
def test_nothing_unsigned_is_obeyed(site, key, payload):
    assert outcome(site, payload) in ("malformed", "oversized", "unauthenticated")


def test_the_manuals_script_signs_a_command_that_the_door_accepts(site, key, tmp_path):
    site.clock = SystemClock()
    site.confirm_clock(by=ADMIN)
    script = tmp_path / "veingate_sign.py"
    script.write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1])
    (tmp_path / f"veingate-{site.id}.key").write_text(f"{key}\n")
    command = subprocess.check_output([sys.executable, script, site.id])
    assert outcome(site, command) == "home-assistant"
