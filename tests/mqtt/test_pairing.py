"""Cards, the [mqtt] table, and the commands that an administrator types."""

import textwrap
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.building import named_site
from veingate.errors import VeingateError
from veingate.mqtt.discovery import EVENT_TYPES
from veingate.site.mqtt_settings import MqttSettings
from veingate.site.settings import parse_settings
from veingate.site.sharing.cards import own_card, read_card, write_card

DOCS = Path(__file__).parents[2] / "docs"


def test_doors_are_paired_and_parted_as_the_manual_says(veingate, tmp_path):
    named_site(tmp_path / "back").close()
    card = veingate("doors", "card", "--site", "back").out.strip()
    follow = veingate("doors", "add", card).out.splitlines()[-1].split()[1:]
    veingate(*follow, "--site", "back")
    (row,) = veingate("doors", "list", "--json", status=1).objects
    assert (row["door"], row["state"]) == ("back", "never_heard")
    assert "back" in veingate("status", status=1).out
    assert "follows door" in veingate("people", "add", "x", "--site", "back", status=2).err
    assert "already here" in veingate("doors", "add", card, status=2).err
    assert "already follows" in veingate(*follow, "--site", "back", status=2).err
    veingate("doors", "remove", "back")
    veingate("doors", "leave", "--site", "back", typed="n\n", status=1)
    veingate("doors", "leave", "--site", "back", "--yes")
    veingate("people", "add", "member-01", "--site", "back")
    assert "of its own" in veingate(*follow, "--site", "back", status=2).err


def test_a_site_cannot_pair_with_itself_or_a_namesake(veingate):
    veingate("init", "--site", "other")
    for folder, message in [("door", "own card"), ("other", "Change `name`")]:
        card = veingate("doors", "card", "--site", folder).out
        assert message in veingate("doors", "add", card, status=2).err
        assert message in veingate("doors", "follow", card, status=2).err


def test_a_card_survives_mail_but_not_a_typing_mistake(site):
    text = write_card(own_card(site))
    assert read_card("\r\n ".join(textwrap.wrap(text.upper(), 60))) == own_card(site)
    for place in range(len("veingate-"), len(text) - 1):
        with pytest.raises(VeingateError, match="not a whole card"):
            read_card(text[:place] + "ab"[text[place] == "a"] + text[place + 1 :])


@given(st.text() | st.text("abcdefg234567", max_size=200).map("veingate-{}".format))
def test_other_text_is_no_card(text):
    with pytest.raises(VeingateError):
        read_card(text)


def test_unlock_keys_are_given_listed_and_withdrawn(veingate):
    key = veingate("mqtt", "add-key", "phone").out.strip()
    assert veingate("mqtt", "show", "--json").objects[0]["unlock_keys"] == ["phone"]
    assert key not in veingate("log", "--json").out
    veingate("mqtt", "remove-key", "phone")
    veingate("mqtt", "remove-key", "phone", status=2)
    assert "The link is off" in veingate("mqtt", "run").err


def test_tls_is_the_default():
    mqtt = parse_settings(b'[mqtt]\nhost = "broker"', Path("veingate.toml")).mqtt
    assert (mqtt.tls, mqtt.address) == (True, ("broker", 8883))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("port = 1883", "`host`"),
        ('host = "mqtt://broker"', "host"),
        ('host = "broker:1883"', "`port`"),
        ('host = "a..b"', "host"),
        ('host = "broker"\npassword = "x"', "`username`"),
        ('host = "broker"\ntls = false\nca_file = "ca.pem"', "tls = true"),
        ('host = "broker"\ndiscovery_prefix = "#"', "discovery_prefix"),
        ('host = "broker"\nstale_after_hours = 0', "stale_after_hours"),
    ],
)
def test_a_bad_table_is_refused_by_name(table, message):
    with pytest.raises(VeingateError, match=message):
        parse_settings(f"[mqtt]\n{table}".encode(), Path("veingate.toml"))


def test_the_manual_has_every_setting_and_home_assistant_every_event():
    manual = (DOCS / "home-assistant.md").read_text()
    assert [name for name in MqttSettings.__struct_fields__ if f"`{name}`" not in manual] == []
    table = (DOCS / "events.md").read_text().split("\n## ")[0]
    first_cells = [row.split("|")[1] for row in table.splitlines() if row.startswith("| `")]
    assert {name.strip(" `") for cell in first_cells for name in cell.split(",")} == {*EVENT_TYPES}
