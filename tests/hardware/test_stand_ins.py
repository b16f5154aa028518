"""The stand-in libraries promise nothing that the real ones lack.

The real ones cannot be imported off a board, so their source is read instead.
"""

import ast
from importlib.metadata import PackageNotFoundError, distribution

import pytest

from support.fake_board import LIBRARIES


def real(package, file):
    try:
        return distribution(package).locate_file(file)
    except PackageNotFoundError:
        pytest.skip(f"needs `pip install --no-deps {package}`")


def signatures(path, owner):
    body = ast.parse(path.read_text()).body
    if owner:
        body = next(node.body for node in body if getattr(node, "name", None) == owner)
    return {
        node.name: ([a.arg for a in node.args.args], [a.arg for a in node.args.kwonlyargs])
        for node in body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
    }


@pytest.mark.parametrize(
    ("stand_in", "owner", "package", "file"),
    [
        ("picamera2.py", "Picamera2", "picamera2", "picamera2/picamera2.py"),
        ("picamera2.py", "CompletedRequest", "picamera2", "picamera2/request.py"),
        ("RPi/GPIO.py", None, "rpi-lgpio", "RPi/GPIO/__init__.py"),
    ],
)
def test_each_call_of_a_stand_in_fits_the_real_signature(stand_in, owner, package, file):
    theirs = signatures(real(package, file), owner)
    ours = signatures(LIBRARIES / stand_in, owner)
    assert ours
    for name, (positional, named) in ours.items():
        assert theirs[name][0][: len(positional)] == positional, name
        assert set(named) <= {*theirs[name][0], *theirs[name][1]}, name


def test_jetson_gpio_takes_the_same_calls():
    theirs = signatures(real("Jetson.GPIO", "Jetson/GPIO/gpio.py"), None)
    ours = signatures(LIBRARIES / "RPi/GPIO.py", None)
    assert all(len(theirs[name][0]) >= len(ours[name][0]) for name in ours)
    assert {"initial", "pull_up_down"} <= set(theirs["setup"][0])
