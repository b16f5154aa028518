"""Runs one .tflite network on the CPU."""

import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from veingate.arrays import Floats
from veingate.errors import VeingateError
from veingate.recognition.network import Network


class LiteRtNetwork(Network):
    def __init__(self, model: bytes, threads: int = 1) -> None:
        self._interpreter = _interpreter_class()(model_content=model, num_threads=threads)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._output = self._interpreter.get_output_details()[0]["index"]
        self._turn = threading.Lock()  # Unlike onnxruntime, an interpreter serves one caller.

    def __call__(self, *inputs: Floats) -> Floats:
        with self._turn:
            self._interpreter.set_tensor(self._input, *inputs)
            self._interpreter.invoke()
            output: Floats = self._interpreter.get_tensor(self._output)
        return output


def _interpreter_class() -> Callable[..., Any]:
    # On NumPy 2, tflite-runtime imports, and then fails when it is used.
    older = ["tflite_runtime"] if np.__version__.startswith("1.") else []
    for package in ["ai_edge_litert", *older]:
        try:
            found: Callable[..., Any] = import_module(f"{package}.interpreter").Interpreter
        except ImportError:
            continue
        return found
    raise VeingateError(
        "LiteRT is not installed. Install veingate's extra `litert` (on NumPy 1, tflite-runtime "
        'also serves), or use runtime = "onnxruntime".'
    )
