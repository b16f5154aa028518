"""The real flows, in Chromium, against the real commands."""

import json
import shutil

import cv2
import pytest

from support.consoles import PASSWORD, announced_url, chromium, running
from support.doors import NEWCOMER
from support.sites import ADMIN, LONG_CODE, hand

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def window(browser):
    """Fails the test if a script throws, or a page reaches for another host."""
    context, faults = browser.new_context(viewport={"width": 800, "height": 480}), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    yield context
    context.close()
    assert faults == []


def press(page, name):
    """By keyboard."""
    control = page.get_by_role("button", name=name, exact=True)
    control.or_(page.get_by_role("link", name=name, exact=True)).first.press("Enter")


def sees(page, words):
    page.get_by_text(words).filter(visible=True).first.wait_for()


def simulated_door(site, folder, steps):
    for take in range(4):
        cv2.imwrite(str(folder / f"{take}.png"), hand(NEWCOMER, take))
    scenario = folder / "scenario.jsonl"
    scenario.write_text("\n".join(map(json.dumps, [*steps, {"at": 600, "end": True}])))
    return running("simulate", scenario, "--real-time", "--site", site.folder)


def test_sign_in_enrol_enter_revoke_and_be_refused(site, window, tmp_path):
    placing = [{"at": 0, "show": ["0.png", "1.png", "2.png"]}]
    coming_back = [{"at": at, "show": None if at % 2 else "3.png"} for at in range(1, 300)]
    with running("console", "--site", site.folder, "--port", 0) as process:
        url, kiosk, console = announced_url(process), window.new_page(), window.new_page()
        kiosk.goto(f"{url}/kiosk")
        sees(kiosk, "Out of order")
        console.goto(url)
        console.get_by_label("Name").fill(ADMIN)
        console.get_by_label("Password").fill(PASSWORD)
        press(console, "Sign in")
        sees(console, "Stopped")
        with simulated_door(site, tmp_path, placing):
            sees(console, "Ready")
            sees(kiosk, "Use a code")
            press(console, "Add a person")
            console.get_by_label("Name").fill("<i>member-03")
            press(console, "Add")
            press(console, "Enrol now")
            console.get_by_label("gives consent").press("Space")
            press(console, "Start enrolment")
            sees(kiosk, "You may say no")
            press(kiosk, "I agree")
            sees(console, "<i>member-03 is enrolled")
        sees(kiosk, "Out of order")
        with simulated_door(site, tmp_path, coming_back):
            sees(kiosk, "Welcome")
            assert kiosk.locator("#decision p").inner_html() == "&lt;i&gt;member-03"
            press(console, "Done")
            press(console, "Revoke")
            sees(console, "is revoked")
            press(console, "Log")
            sees(kiosk, "No entry")
            sees(console, "Revoked · with a hand")
        process.terminate()
        assert process.wait() == 0
        assert "Traceback" not in process.stderr.read()


def test_the_keypad_takes_touches_and_a_card_reader(server, door, window):
    kiosk = window.new_page()
    kiosk.goto(f"{server.url}/kiosk")
    for name in ("Use a code", *"1357", "Delete", "9", "Enter"):
        kiosk.get_by_role("button", name=name).click()
    sees(kiosk, "Wrong code")
    kiosk.keyboard.type(f"{LONG_CODE}\n")
    sees(kiosk, "member-02")


def test_the_demo_admits_a_member_refuses_a_stranger_and_enrols_a_visitor(window):
    with running("demo", "--web") as process:
        page = window.new_page()
        page.goto(f"{announced_url(process)}/demo")
        kiosk = page.frame_locator("iframe")
        sees(kiosk, "Show your palm")
        press(page, "Present member-01")
        sees(kiosk, "Welcome")
        press(page, "Present a stranger")
        sees(kiosk, "Not recognised")
        press(page, "Enrol a new hand")
        press(kiosk, "I agree")
        press(page, "Present newcomer-01")
        sees(kiosk, "Welcome")
        with window.expect_page() as opened:
            press(page, "Open the console")
        press(opened.value, "Camera")
        sees(opened.value, "Show one open hand")
        process.terminate()
        assert process.wait() == 0
