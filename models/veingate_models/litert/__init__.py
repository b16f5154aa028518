"""Translates a bundle's ONNX networks for LiteRT. `veingate model convert` calls `convert`.

onnx2tf is not used: it guesses each tensor's layout, and guesses wrong where a map is as deep as
it is wide, as in the locator.
"""

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate_models.litert.translation import translate

_FLOAT = ".float32.onnx"


def convert(bundle: Bundle) -> dict[str, bytes]:
    """The .tflite files that the bundle lacks or should have instead of its own."""
    files = {}
    for name, digest in bundle.manifest.sha256.items():
        if name.endswith(_FLOAT):
            role, exact = name.removesuffix(_FLOAT), bundle.file(name)
            files[f"{role}.float32.tflite"] = translate(exact, None, digest)
            files[f"{role}.int8.tflite"] = translate(exact, bundle.network(role, "int8"), digest)
    if not files:
        raise VeingateError(f"{bundle.path} has no network, so it needs no converting.")
    return files
