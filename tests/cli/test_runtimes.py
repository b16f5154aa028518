"""Choosing a runtime in a site's settings, and converting a bundle for it."""

import sys
from pathlib import Path

import cv2
import pytest
from msgspec.structs import replace

from support.sites import hand
from veingate.recognition.bundle import Bundle, shipped_path

pytest.importorskip("ai_edge_litert")


def choose_litert():
    settings = Path("door/veingate.toml")
    settings.write_text(settings.read_text().replace("# runtime =", "runtime ="))


def unconverted(modality="palm", **changes):
    shipped = Bundle.open(shipped_path(modality))
    files = {name: shipped.file(name) for name in shipped.manifest.sha256 if "tflite" not in name}
    return Bundle.write(Path("own"), replace(shipped.manifest, **changes), files)


def pictures(*takes):
    for take in takes:
        cv2.imwrite(f"{take}.png", hand(1, take))
    return [f"{take}.png" for take in takes]


@pytest.mark.parametrize("modality", ["palm", "finger"])
def test_converting_gives_the_shipped_files_and_keeps_the_kind(veingate, modality):
    kind = unconverted(modality).kind
    veingate("model", "convert", "own")
    assert Bundle.open("own").manifest == Bundle.open(shipped_path(modality)).manifest
    assert Bundle.open("own").kind == kind


def test_a_site_changes_runtime_and_model_and_everybody_stays_enrolled(veingate):
    crop = Bundle.open(shipped_path("palm")).manifest.crop
    veingate("model", "use", unconverted(crop=replace(crop, drop=crop.drop + 0.01)).path)
    veingate("enroll", "member-01", *pictures(0, 1, 2), "--consent")
    choose_litert()
    assert "veingate model convert" in veingate("doctor", status=1).out
    assert "veingate model convert" in veingate("model", "use", "own", status=2).err
    veingate("model", "use", "shipped")
    assert "member-01" in veingate("identify", *pictures(3)).out
    veingate("model", "convert", "own")
    veingate("model", "use", "own")
    assert "member-01" in veingate("identify", "3.png").out


def test_without_the_package_doctor_says_so_and_codes_still_open_the_door(veingate, monkeypatch):
    veingate("people", "add", "member-01", "--code", "4938170265")
    choose_litert()
    monkeypatch.setitem(sys.modules, "ai_edge_litert.interpreter", None)
    checks = {each["check"]: each for each in veingate("doctor", "--json", status=1).objects}
    assert "extra `litert`" in checks["model"]["message"]
    Path("visit").write_text('{"at": 2, "type": "4938170265"}\n{"at": 3, "end": true}')
    events = veingate("simulate", "visit", "--json").objects
    told = {(each["event"], each.get("reason") or each.get("person")) for each in events}
    assert told >= {("fault", "model_unusable"), ("granted", "member-01")}


def test_a_bundle_without_a_network_is_left_alone(veingate):
    before = unconverted("thermal").files()
    assert "no network" in veingate("model", "convert", "own", status=2).err
    assert Bundle.open("own").files() == before
