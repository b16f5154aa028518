import csv
import io
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.sites import ADMIN, LONG_CODE, make_site, states
from veingate.errors import VeingateError
from veingate.site import codes, groups, people, roster
from veingate.site.names import clean_name
from veingate.site.spreadsheet import LARGEST_FILE, write_sheet

CLEAN = 'name,until\nmémber-01,2027-12-31\n"member, 02",\n'
seeded = settings(derandomize=True, deadline=None)


def members(count):
    return "name\n" + "".join(f"member-{number:03}\n" for number in range(count))


def load(site, text, **options):
    return roster.apply(site, roster.read(text.encode()), by=ADMIN, **options)


def as_csv(rows):
    text = io.StringIO()
    write_sheet(text, rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("é", "e\u0301").encode(),
        "Name\tUntil\nmémber-01\t31 Dec 2027\nmember, 02\t\n".encode("utf-16"),
        "sep=;\nList, 27\n NAME ;Valid_Until;\n;;\nmémber-01;31.12.2027;\n\nmember, 02;;".encode(),
        'E-mail, Until, Full name\nx, 12/31/2027, mémber-01\ny, , "member, 02"\n'.encode(),
        (CLEAN + CLEAN).encode(),
    ],
)
def test_a_list_as_really_saved_reads_like_a_clean_one(saved):
    assert [(row.name, row.terms) for row in roster.read(saved).rows] == [
        ("mémber-01", {"until": date(2027, 12, 31)}),
        ("member, 02", {"until": None}),
    ]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "heading `name`"),
        (b"member-01\nmember-02\n", "heading `name`"),
        (b"name\n", "no people"),
        (CLEAN.encode("cp1252"), "Row 2 .*UTF-8"),
        (
            b"name,until\na,2027-12-31\nb,01/02/2028\n",
            "Row 3: .*2028-01-02 or 2028-02-01.*date-order",
        ),
        (b"name,until\na,2027-12-31\nb,2027-1", "Row 3: .*not a full date"),
        (b'name\na\n"b\nc\n', "Row 3 is cut off"),
        (b"name,until\na,b,2027-12-31\n", "Row 2 has more cells"),
        (b"name,until\na,\n,2027-12-31\n", "Row 3: the name is missing"),
        (b"name,until\na,\nA,2027-12-31\n", "Rows 2 and 3"),
        (b"name,until,expires\na,,\n", "two columns give `until`"),
        (b"name,status\na,\nb,maybe\n", "Row 3: 'maybe'"),
        (b"name,group\na,\nb,staff\n", "Row 3: There is no group"),
        (b"name,code\na,4938\nb,4938\n", "Row 3: Somebody else"),
        (b"name\na\nb\x1b[2J\n", "Row 3: .*control character"),
        pytest.param(b"name\n" + bytes(LARGEST_FILE), "over 10 MB", id="too large"),
    ],
)
def test_a_bad_list_names_the_row_and_changes_nothing(site, saved, message):
    with pytest.raises(VeingateError, match=message):
        roster.apply(site, roster.read(saved), by=ADMIN)
    assert states(site) == {}


def test_a_preview_changes_nothing_and_a_repeat_changes_nothing_more(site):
    listed = roster.read(members(200).encode())
    previewed = roster.preview(site, listed, by=ADMIN)
    assert states(site) == {}
    assert previewed == roster.apply(site, listed, by=ADMIN)
    generation = site.store.state.generation
    assert len(roster.apply(site, listed, by=ADMIN).unchanged) == 200
    assert site.store.state.generation == generation


@pytest.mark.parametrize("kept", [0, 12])
def test_an_empty_or_truncated_list_needs_its_own_confirmation(site, kept):
    load(site, members(20))
    with pytest.raises(VeingateError, match="allow-mass-removal"):
        load(site, members(kept), whole_list=True)
    assert set(states(site).values()) == {"active"}
    assert len(load(site, members(kept), whole_list=True, mass_removal=True).ended) == 20 - kept


def test_a_list_ends_and_renews_only_its_own_members_and_lifts_no_ban(site):
    people.add(site, "cleaner", by=ADMIN)
    load(site, members(10))
    people.revoke(site, "member-000", by=ADMIN)
    people.suspend(site, "member-001", by=ADMIN)
    assert load(site, members(9)).absent == ["member-009"]
    assert load(site, members(9), whole_list=True).ended == ["member-009"]
    assert (states(site)["member-009"], states(site)["cleaner"]) == ("expired", "active")
    assert load(site, members(10)).still_banned == ["member-000", "member-001"]
    assert list(states(site).values()) == ["active", "revoked", "suspended", *["active"] * 8]


def test_a_missing_column_keeps_what_an_empty_cell_clears(site):
    load(site, f"name,until,pin\na,2027-12-31,{LONG_CODE}\n")
    load(site, "name\nA\n")
    assert codes.look_up(site, LONG_CODE).person.until == date(2027, 12, 31)
    load(site, "name,until\na,\n")
    assert site.person("a").until is None


def test_an_export_imports_elsewhere_with_bans_intact_and_formulas_as_text(site, tmp_path):
    other = make_site(tmp_path / "other")
    for each in (site, other):
        groups.save(each, "evening", by=ADMIN, hours="18-22")
    people.add(site, "=1+1", by=ADMIN, groups=("evening",), until=date(2028, 1, 2))
    people.add(site, "banned", by=ADMIN)
    people.revoke(site, "banned", by=ADMIN)
    exported = as_csv(roster.export(site))
    assert "\n'=1+1," in exported
    load(other, exported)
    assert as_csv(roster.export(other)) == exported


@seeded
@given(st.text("=+-@'\",; |aé", max_size=20).map(lambda text: clean_name(f"{text}1")))
def test_any_name_survives_a_round_trip(name):
    exported = as_csv([["name", "state"], [name, "active"]])
    assert list(csv.reader(exported.splitlines()))[1][0][0] not in "=+-@"
    assert [row.name for row in roster.read(exported.encode()).rows] == [name]


@seeded
@given(
    st.lists(
        st.sampled_from([b"name", b"until", b",", b";", b'"', b"\n", b"\r", b"\0", b"\xff", b"a"])
    )
)
def test_any_file_is_a_list_or_a_message(pieces):
    with suppress(VeingateError):
        assert all(row.name for row in roster.read(b"".join(pieces)).rows)
