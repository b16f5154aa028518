"""Sites and backups written by earlier releases, made with tools/freeze_site.py."""

import tarfile
from pathlib import Path

import pytest

from support.sites import ADMIN, LONG_CODE, PASSPHRASE, states
from veingate.recognition.images import read_image
from veingate.site import codes, restore
from veingate.site.members import Members
from veingate.site.site import Site

FROZEN = sorted((Path(__file__).parent / "frozen").iterdir())


@pytest.mark.parametrize("from_backup", [False, True], ids=["site", "backup"])
@pytest.mark.parametrize("frozen", FROZEN, ids=lambda path: path.name)
def test_it_still_opens_and_knows_its_members(frozen, from_backup, tmp_path):
    with tarfile.open(frozen / "site.tar.xz") as archive:
        for name in ["ledger.jsonl"] if from_backup else archive.getnames():
            (tmp_path / name).write_bytes(archive.extractfile(name).read())
    if from_backup:
        with restore.prepare(tmp_path, frozen / "site.backup", PASSPHRASE) as ready:
            ready.apply(by=ADMIN)
    site = Site.open(tmp_path)
    members = Members(site)

    def whose(picture):
        return members.identify(members.describe(read_image(frozen / picture))).person_id

    assert whose("member-01.jpg") == site.person("member-01").id
    assert whose("stranger.jpg") is None
    assert states(site) == {"member-01": "active", "member-02": "revoked", "member-03": "active"}
    assert codes.look_up(site, LONG_CODE).person.groups == ("evening",)
    assert site.store.audit.tampering() is None
