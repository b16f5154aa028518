"""One contract for both GPIO drivers and their double."""

import errno
import sys
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest

from support.fake_board import FakeBoard
from veingate.hardware import gpio_gpiod
from veingate.hardware.device import DeviceError
from veingate.hardware.gpio import open_gpio
from veingate.simulation.devices import SimulatedGpio


@pytest.fixture
def kernel(monkeypatch, tmp_path):
    """The real gpiod, with only the calls that reach the kernel replaced."""
    gpiod = pytest.importorskip("gpiod")
    kinds = gpiod.line
    kernel = SimpleNamespace(levels=[], closed=False, busy=set(), paths=[])
    labels = {"gpiochip0": "gpio-brcmstb", "gpiochip4": "pinctrl-rp1"}
    for name in labels:
        (tmp_path / name).touch()

    def chip(path, real=gpiod.Chip):
        found = create_autospec(real, instance=True)
        found.__enter__.return_value = found
        found.get_info.return_value = gpiod.ChipInfo("", labels[path.rsplit("/")[-1]], 54)
        return found

    def request_lines(path, config, consumer=None):
        [(line, settings)] = config.items()
        if line in kernel.busy:
            raise OSError(errno.EBUSY, "Device or resource busy")
        kernel.busy.add(line)
        kernel.paths.append(path)

        def set_value(_, value):
            kernel.levels.append((value == kinds.Value.ACTIVE) != settings.active_low)

        if settings.direction == kinds.Direction.OUTPUT:
            set_value(line, settings.output_value)
        else:
            assert settings.bias == kinds.Bias.PULL_UP
        request = create_autospec(gpiod.LineRequest, instance=True)
        request.set_value.side_effect = set_value
        request.get_value.side_effect = lambda _: kinds.Value(kernel.closed == settings.active_low)
        request.release.side_effect = lambda: kernel.busy.remove(line)
        return request

    monkeypatch.setattr(gpio_gpiod, "DEVICES", tmp_path)
    monkeypatch.setattr(gpiod, "is_gpiochip_device", lambda path: True)
    for name, fake in (("Chip", chip), ("request_lines", request_lines)):
        monkeypatch.setattr(gpiod, name, create_autospec(getattr(gpiod, name), side_effect=fake))
    return kernel


@pytest.fixture(params=["gpiod", "RPi.GPIO", "simulated"])
def line(request, monkeypatch, tmp_path):
    """A driver, the levels that line 17 has had, and a switch on that line."""
    if request.param == "gpiod":
        kernel = request.getfixturevalue("kernel")
        return SimpleNamespace(
            gpio=open_gpio("gpiod", "pinctrl-rp1"),
            levels=lambda: kernel.levels,
            close_switch=lambda: setattr(kernel, "closed", True),
        )
    if request.param == "RPi.GPIO":
        board = FakeBoard(tmp_path).install(monkeypatch)
        return SimpleNamespace(
            gpio=open_gpio("RPi.GPIO", None),
            levels=lambda: [high for _, high in board.trace(17)],
            close_switch=lambda: board.set("17.closed"),
        )
    levels = []
    gpio = SimulatedGpio(lambda _, high: levels.append(high))
    return SimpleNamespace(
        gpio=gpio, levels=lambda: levels, close_switch=lambda: gpio.high.update({17: False})
    )


@pytest.mark.parametrize("active_low", [False, True])
def test_claiming_and_releasing_a_line_never_switches_it_on(line, active_low):
    for _ in range(100):
        line.gpio.output(17, active_low=active_low).close()
    assert set(line.levels()) == {active_low}


@pytest.mark.parametrize("active_low", [False, True])
def test_an_output_follows_its_polarity_and_is_off_once_closed(line, active_low):
    output = line.gpio.output(17, active_low=active_low)
    output.set(True)
    assert line.levels()[-1] != active_low
    output.close()
    assert line.levels()[-1] == active_low


def test_an_input_is_open_until_its_switch_closes(line):
    switch = line.gpio.input(17)
    assert switch.is_closed() is False
    line.close_switch()
    assert switch.is_closed() is True
    switch.close()


def test_a_line_in_use_is_refused_by_number(line):
    output = line.gpio.output(17)
    with pytest.raises(DeviceError, match="line 17"):
        line.gpio.input(17)
    output.close()


def test_a_renumbered_chip_is_found_by_its_label(kernel):
    open_gpio("gpiod", "pinctrl-rp1").output(17)
    assert kernel.paths[0].endswith("gpiochip4")


def test_an_unknown_label_lists_the_chips_there_are(kernel):
    with pytest.raises(DeviceError, match="found gpio-brcmstb, pinctrl-rp1"):
        open_gpio("gpiod", "pinctrl-bcm2711")


def test_a_library_that_does_not_load_is_an_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "Jetson.GPIO", None)
    with pytest.raises(DeviceError, match=r"Cannot load Jetson\.GPIO"):
        open_gpio("Jetson.GPIO", None)
