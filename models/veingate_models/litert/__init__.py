"""Translates a bundle's ONNX networks for LiteRT. `veingate model convert` calls `convert`.

onnx2tf is not used: it guesses each tensor's layout, and gave a locator that did not run.
"""

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate_models.litert.translation import translate

_ROLES = ("hrnet", "describer")


def convert(bundle: Bundle) -> dict[str, bytes]:
    """The bundle's .tflite files, by name."""
    files = {}
    for role in _ROLES:
        if digest := bundle.manifest.sha256.get(f"{role}.float32.onnx"):
            exact = bundle.network(role, "float32")
            files[f"{role}.float32.tflite"] = translate(exact, None, digest)
            files[f"{role}.int8.tflite"] = translate(exact, bundle.network(role, "int8"), digest)
    if not files:
        raise VeingateError(f"{bundle.path} has no network, so it needs no converting.")
    return files
