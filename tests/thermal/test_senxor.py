"""The serial camera: its parser alone, then the driver and real pyserial on a pseudo-terminal."""

import itertools
import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.senxor import Emulator, frame_message, message
from veingate import Recognizer
from veingate.hardware import camera_senxor
from veingate.hardware.camera import CameraOptions, open_camera
from veingate.hardware.device import DeviceError
from veingate.hardware.senxor_protocol import Parser, pixels
from veingate.simulation.rendering.thermal import render_thermal


def numbered(number, shape=(62, 80)):
    frame = np.random.default_rng(number).integers(2900, 3100, shape, np.uint16)
    frame[0, 0] = number
    return frame


def frames_in(stream, piece):
    parser = Parser()
    found = [m for at in range(0, len(stream), piece) for m in parser.feed(stream[at : at + piece])]
    return [pixels(each.payload) for each in found if each.command == b"GFRA"]


def opened(emulator):
    return closing(open_camera("senxor", CameraOptions(emulator.path)))


def next_frame(camera):
    return next(filter(None, (camera.read(time.monotonic()) for _ in range(10)))).pixels


def test_the_emulator_sends_the_documented_bytes():
    assert message("WREG") == b"   #0008WREG01FD"
    small, large = (frame_message(numbered(0, shape)) for shape in [(62, 80), (120, 160)])
    assert (small[4:8], len(small), large[4:8], len(large)) == (b"2808", 10256, b"9B08", 39696)


@pytest.mark.parametrize("shape", [(62, 80), (120, 160)])
@pytest.mark.parametrize("header", [True, False])
def test_every_layout_is_read_byte_by_byte(shape, header):
    (frame,) = frames_in(frame_message(numbered(1, shape), header), 1)
    assert np.array_equal(frame, numbered(1, shape))


@given(
    junk=st.lists(st.sampled_from([b"   #", b" ", b"2808", b"9B08GFRA", b"FFFF"]) | st.binary()),
    piece=st.integers(5, 30000),
)
def test_junk_and_replies_between_frames_lose_none(junk, piece):
    between = b"".join(junk) + message("RREG", b"06") + b"".join(junk)
    stream = between.join(frame_message(numbered(number)) for number in range(3))
    assert np.array_equal(frames_in(between + stream, piece), [numbered(n) for n in range(3)])


@given(
    at=st.integers(0, 10255),
    harm=st.sampled_from(["flip", "drop", "cut", "insert"]),
    piece=st.integers(50, 30000),
)
def test_a_damaged_frame_is_dropped_and_the_next_is_read(at, harm, piece):
    sent = frame_message(numbered(1))
    damaged = {
        "flip": sent[:at] + bytes([sent[at] ^ 0x10]) + sent[at + 1 :],
        "drop": sent[:at] + sent[at + 1 :],
        "cut": sent[:at],
        "insert": sent[: max(at, 4)] + b"\x07" + sent[max(at, 4) :],
    }[harm]
    frames = frames_in(damaged + frame_message(numbered(2)), piece)
    assert np.array_equal(frames, [numbered(2)])


def test_endless_junk_is_not_kept():
    parser = Parser()
    for _ in range(100):
        assert parser.feed(b"   #9B08GFRA" + bytes(30000)) == []
    assert len(parser._buffer) < 40000


@pytest.mark.parametrize("left_streaming", [False, True])
def test_the_driver_sets_the_camera_up_and_a_hand_is_recognised(left_streaming):
    scene = render_thermal(2, 0) // 10
    with closing(Emulator(lambda: scene, left_streaming)) as emulator, opened(emulator) as camera:
        frame = next_frame(camera)
        assert emulator.registers == {0xB1: 2, 0x31: 0, 0xD0: 0}
    assert np.array_equal(frame, scene)
    recognizer = Recognizer("thermal")
    assert recognizer.compare(*map(recognizer.extract, (frame, render_thermal(2, 1)))) > 3


def test_on_a_bad_line_only_whole_frames_are_passed_on():
    numbers = itertools.count()
    harms = itertools.cycle(
        [
            lambda sent: b"noise   #" + sent,
            lambda sent: sent[:5000],
            lambda sent: sent[:-4] + b"0000",
            lambda sent: sent[:900] + b"\xff" + sent[901:],
        ]
    )
    with closing(Emulator(lambda: numbered(next(numbers)))) as emulator:
        emulator.spoil = lambda sent: next(harms)(sent)
        with opened(emulator) as camera:
            frames = [next_frame(camera) for _ in range(5)]
    assert len({frame[0, 0] for frame in frames}) == 5
    for frame in frames:
        assert frame[0, 0] % 4 == 0
        assert np.array_equal(frame, numbered(frame[0, 0]))


def test_a_frame_that_waited_is_never_passed_on():
    with closing(Emulator(lambda: numbered(1))) as emulator, opened(emulator) as camera:
        next_frame(camera)
        time.sleep(0.3)
        emulator.scene = lambda: numbered(2)
        assert next_frame(camera)[0, 0] == 2


def test_unplugging_is_a_device_error():
    with closing(Emulator(lambda: numbered(1))) as emulator, opened(emulator) as camera:
        next_frame(camera)
        emulator.close()
        with pytest.raises(DeviceError, match="is gone"):
            for _ in range(5):
                camera.read(time.monotonic())


def test_a_stalled_camera_gives_no_frame(monkeypatch):
    with closing(Emulator(lambda: numbered(1))) as emulator:
        emulator.spoil = lambda sent: b""
        with opened(emulator) as camera:
            monkeypatch.setattr(camera_senxor, "PATIENCE_SECONDS", 0.1)
            assert camera.read(time.monotonic()) is None


@pytest.mark.parametrize(("lacks", "words"), [("has_sensor", "no sensor"), ("answers", "`driver`")])
def test_a_wrong_or_broken_device_is_named(lacks, words):
    with closing(Emulator(lambda: numbered(1))) as emulator:
        setattr(emulator, lacks, False)
        with pytest.raises(DeviceError, match=words):
            opened(emulator)


def test_a_missing_port_names_the_setting(tmp_path):
    with pytest.raises(DeviceError, match="`device`"):
        open_camera("senxor", CameraOptions(str(tmp_path / "ttyACM0")))
