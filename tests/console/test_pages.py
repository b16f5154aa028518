"""What a volunteer does in the console, form by form."""

import re
from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from support.consoles import text_of
from support.sites import ADMIN, DAY, PASSPHRASE, files_holding, states
from veingate.console import words
from veingate.site import activity, codes, groups, log, people, restore

MARKUP = "<b>\"&'{{7*7}}/../x"


def page_of(site, name):
    return f"/people/{site.person(name).id}"


def upload(volunteer, content, **fields):
    page = volunteer.submit("/import", files={"file": ("list.csv", content)}, **fields)
    return page, "".join(re.findall(r'name="key" value="(\w+)"', page.text))


def test_a_person_is_added_scheduled_banned_and_erased_under_the_volunteers_name(site, volunteer):
    volunteer.submit("/schedules/group", name="Day", hours="mon-fri 08:00-18:00")
    here = volunteer.submit("/people/new", name="member-03", groups="Day").url.path
    assert "opens the door alone" in volunteer.submit(f"{here}/code", code="5830172946").text
    volunteer.submit(f"{here}/terms", name="member-33", until="2099-12-31", extra_time="yes")
    person = codes.look_up(site, "5830172946").person
    assert (person.name, person.until, person.groups) == ("member-33", date(2099, 12, 31), ())
    for act, state in (("suspend", "suspended"), ("reinstate", "active"), ("revoke", "revoked")):
        volunteer.submit(f"{here}/standing/{act}")
        assert states(site)["member-33"] == state
    assert volunteer.get(f"{here}/records").json()["person"] == "member-33"
    assert {event["by"] for event in log.events(site, person="member-33")} == {ADMIN}
    assert "No backup holds a copy" in volunteer.submit(f"{here}/delete/person").text
    assert files_holding(site.folder, b"member-33") == []
    assert volunteer.get(here).status_code == 404


def test_a_bad_form_keeps_what_was_typed_and_saves_none_of_it(site, volunteer):
    groups.save(site, "Day", by=ADMIN)
    typed = {"name": "member-02", "until": "2099-12-31", "groups": "Day"}
    page = volunteer.submit(f"{page_of(site, 'member-01')}/terms", **typed)
    assert page.status_code == 400
    assert "Somebody is already called member-02" in page.text
    for kept in ('value="member-02"', 'value="2099-12-31"', 'value="Day" checked'):
        assert kept in page.text
    assert site.person("member-01").until is None
    page = volunteer.submit("/schedules/group", name="Late", hours="whenever")
    assert "Cannot read" in page.text and 'value="whenever"' in page.text
    assert "veingate people" not in volunteer.submit("/people/new", name="member-01").text


def test_names_stay_text_on_every_page(site, volunteer):
    groups.save(site, MARKUP, by=MARKUP)
    people.add(site, MARKUP, by=MARKUP, groups=(MARKUP,))
    here = page_of(site, MARKUP)
    paths = ["/", "/people", "/log", "/schedules", here, f"{here}/enrol", f"{here}/delete/person"]
    pages = [volunteer.get(path) for path in paths]
    pages += [
        volunteer.get("/people", params={"q": MARKUP}),
        volunteer.submit("/people/new", name=MARKUP),
        volunteer.submit("/access/token", name=MARKUP),
        upload(volunteer, f"name\n{MARKUP}".encode())[0],
    ]
    for page in pages:
        assert MARKUP in text_of(page) and "<b>" not in page.text, page.url


@given(st.text("<>&\"'`ab "))
def test_only_code_tags_come_out_of_a_remedy(text):
    assert not set(re.sub("</?code>", "", str(words.with_code(text)))) & set("<>\"'")


def test_a_remedy_shows_its_command_as_code(volunteer):
    page = volunteer.get("/")
    assert "<code>sudo systemctl start veingate</code>" in page.text
    assert "Stopped" in page.text and "Back up now" in page.text


def test_odd_fields_never_crash_a_form(site, volunteer):
    here = page_of(site, "member-02")
    actions = [
        "/people/new",
        f"{here}/terms",
        f"{here}/code",
        f"{here}/enrol",
        "/import",
        "/unlock",
    ]
    actions += ["/schedules/group", "/schedules/holiday", "/schedules/remove-group"]
    fields = [
        "name",
        "starts",
        "until",
        "groups",
        "code",
        "hours",
        "day",
        "edit",
        "file",
        "consent",
    ]
    odd = st.text(max_size=8) | st.sampled_from(["9999-12-31", "0001-01-01", "\0", "member-01"])

    @settings(max_examples=60)
    @given(st.sampled_from(actions), st.dictionaries(st.sampled_from(fields), odd))
    def submit(action, typed):
        assert volunteer.submit(action, **typed).status_code in (200, 400)

    submit()


def test_an_import_is_previewed_and_a_mass_removal_needs_a_tick(site, volunteer):
    page, key = upload(volunteer, "\ufeffName;Until\r\na-1;31/12/2099\r\na-2;\r\na-3;\r\n".encode())
    assert "3 people will be added" in page.text and "a-1" not in states(site)
    assert "3 added" in volunteer.submit("/import/confirm", key=key).text
    assert "out of date" in volunteer.submit("/import/confirm", key=key).text
    page, key = upload(volunteer, b"name\na-1\n", whole_list="yes")
    assert "2 people will lose access" in page.text
    assert volunteer.submit("/import/confirm", key=key, whole_list="yes").status_code == 400
    volunteer.submit("/import/confirm", key=key, whole_list="yes", mass_removal="yes")
    assert states(site)["a-2"] == "expired"
    assert "Row 2" in upload(volunteer, b"name,until\na-1,soon\n")[0].text
    assert "a-1,active,,2099-12-31" in volunteer.get("/people.csv").text


def test_people_and_the_log_come_a_page_at_a_time(site, volunteer):
    with site.write():
        for number in range(70):
            site.store.audit.append(
                1e9, "denied", people.add(site, f"p-{number:02}", by=ADMIN).id, None, {}
            )
    for first, link in (("/people?q=P-", "Next"), ("/log?event=denied", "Older")):
        page = volunteer.get(first).text
        following = re.search(rf'href="([^"]+)">{link}', page)[1].replace("&amp;", "&")
        seen = re.findall(r"<bdi>(p-\d+)", page + volunteer.get(following).text)
        assert sorted(seen) == [f"p-{number:02}" for number in range(70)]


def test_activity_counts_by_day_and_names_who_is_often_refused(site, volunteer):
    person, yesterday = site.person("member-01"), site.local(site.now().at - DAY)
    noon = yesterday.replace(hour=12).timestamp()
    for minute in range(4):
        site.store.audit.append(
            noon + 60 * minute, "denied", None, None, {"reason": "unknown_hand"}
        )
        site.store.audit.append(noon + 60 * minute + 3, "granted", person.id, None, {})
    assert activity.Day(yesterday.date(), 4, 4) in activity.daily(site, 3)
    page = text_of(volunteer.get("/activity"))
    assert "4 entries, 4 refusals" in page and "member-01 Often refused" in page


def test_a_downloaded_backup_restores_and_a_slip_keeps_the_passphrase(site, volunteer, tmp_path):
    def download(passphrase, again=None, **more):
        twice = {"passphrase": passphrase, "passphrase_again": again or passphrase}
        return volunteer.submit("/backup", **twice, **more)

    assert "differ" in download(PASSPHRASE, "something else").text
    (tmp_path / "saved").write_bytes(download(PASSPHRASE).content)
    with restore.prepare(tmp_path / "new", tmp_path / "saved", PASSPHRASE) as restoration:
        assert restoration.people == 3
    assert list((site.folder / "downloaded").iterdir()) == []
    assert "not the passphrase of the earlier" in download("four other words").text
    assert download("four other words", new_passphrase="yes").status_code == 200
    assert (
        "2 backups taken by hand"
        in volunteer.submit(f"{page_of(site, 'member-01')}/delete/hands").text
    )
