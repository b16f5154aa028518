"""How a bundle's networks are run."""

from dataclasses import dataclass

from veingate.errors import VeingateError
from veingate.recognition.bundle import Bundle
from veingate.recognition.network import Network


@dataclass(frozen=True)
class Runtime:
    threads: int = 1
    precision: str | None = None  # For every network, instead of the one that suits each.

    def __post_init__(self) -> None:
        if not isinstance(self.threads, int) or self.threads < 1:
            raise VeingateError(f"threads must be a whole number from 1 up, not {self.threads!r}.")

    def load(self, bundle: Bundle, role: str, usual_precision: str) -> Network:
        return Network(bundle.network(role, self.precision or usual_precision), self.threads)
