"""How a bundle's networks are run. Templates work under every choice here."""

from dataclasses import dataclass

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate.recognition.litert import LiteRtNetwork
from veingate.recognition.network import Network

LIBRARIES = ("onnxruntime", "litert")
PRECISIONS = ("int8", "float32")


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    precision: str | None = None  # For every network, instead of the one that suits each.
    library: str = "onnxruntime"

    def __post_init__(self) -> None:
        if not isinstance(self.threads, int) or self.threads < 1:
            raise VeingateError(f"threads must be a whole number from 1 up, not {self.threads!r}.")
        for name, chosen, choices in (
            ("runtime", self.library, LIBRARIES),
            ("precision", self.precision, (None, *PRECISIONS)),
        ):
            if chosen not in choices:
                named = " or ".join(f'"{choice}"' for choice in choices if choice)
                raise VeingateError(f"{name} must be {named}, not {chosen!r}.")

    def load(self, bundle: Bundle, role: str, usual_precision: str) -> Network:
        precision = self.precision or usual_precision
        if self.library == "onnxruntime":
            return Network(bundle.network(role, precision), self.threads)
        model = bundle.files().get(f"{role}.{precision}.tflite", b"")
        # A .tflite names its source, so one that is left over from before training is not run.
        if bundle.manifest.sha256.get(f"{role}.float32.onnx", "?").encode() not in model:
            raise VeingateError(
                f"{bundle.path} has no up-to-date {role} for LiteRT. Run `veingate model convert` "
                'on the bundle and `veingate model use` it, or use runtime = "onnxruntime".'
            )
        return LiteRtNetwork(model, self.threads)
