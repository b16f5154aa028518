"""The USB keypad, fed the kernel's input events through a pipe, and its double."""

import os
from contextlib import closing

import pytest

from veingate.hardware import keypad
from veingate.hardware.device import DeviceError
from veingate.simulation.devices import SimulatedKeypad

CODES = {"1": 2, "0": 11, "7": 71, "A": 30, "\n": 96, "\b": 14, "shift": 42}


@pytest.fixture
def usb(tmp_path, monkeypatch):
    path, grabs = tmp_path / "event0", []
    os.mkfifo(path)
    writer = os.open(path, os.O_RDWR)
    monkeypatch.setattr(keypad.fcntl, "ioctl", lambda _, *request: grabs.append(request))

    def press(keys):
        for code in map(CODES.get, keys):
            # A scan code, the press, a repeat, the release and a report.
            events = [(4, 4, 1), (1, code, 1), (1, code, 2), (1, code, 0), (0, 0, 0)]
            os.write(writer, b"".join(keypad.INPUT_EVENT.pack(0, 0, *each) for each in events))

    with closing(keypad.UsbKeypad(str(path))) as device:
        yield device, press, grabs
    os.close(writer)


@pytest.mark.parametrize("simulated", [False, True])
def test_each_press_is_read_once_and_reading_never_waits(usb, simulated):
    device, press, _ = usb
    if simulated:
        device = SimulatedKeypad()
        press = lambda keys: setattr(device, "pending", keys)  # noqa: E731
    assert device.read() == ""
    press("107A\b\n")
    assert [device.read(), device.read()] == ["107A\b\n", ""]


def test_other_keys_are_ignored_and_none_reaches_the_login_prompt(usb):
    device, press, grabs = usb
    press(["shift", "A"])
    assert device.read() == "A"
    assert grabs == [(keypad.EVIOCGRAB, 1)]


def test_a_keypad_is_found_again_after_it_was_missing(usb, tmp_path):
    device, press, _ = usb
    (tmp_path / "event0").rename(tmp_path / "away")
    with pytest.raises(DeviceError, match="Plug it in"):
        device.read()
    (tmp_path / "away").rename(tmp_path / "event0")
    press("1")
    assert device.read() == "1"


def test_a_file_that_is_no_input_device_is_refused(tmp_path):
    (tmp_path / "notes").write_text("123")
    with pytest.raises(DeviceError, match="notes"):
        keypad.UsbKeypad(str(tmp_path / "notes")).read()
