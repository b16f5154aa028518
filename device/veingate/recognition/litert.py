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
        self._model, self._threads, self._new_interpreter = model, threads, _interpreter_class()
        self._sized: dict[tuple[int, ...], tuple[Any, int, int]] = {}
        self._turn = threading.Lock()  # Unlike onnxruntime, an interpreter serves one caller.

    def __call__(self, *inputs: Floats) -> Floats:
        (pictures,) = inputs
        with self._turn:
            if pictures.shape not in self._sized:
                self._sized[pictures.shape] = self._prepare(pictures.shape)
            interpreter, entry, result = self._sized[pictures.shape]
            interpreter.set_tensor(entry, pictures)
            interpreter.invoke()
            output: Floats = interpreter.get_tensor(result)
        return output

    def _prepare(self, shape: tuple[int, ...]) -> tuple[Any, int, int]:
        interpreter = self._new_interpreter(model_content=self._model, num_threads=self._threads)
        entry = interpreter.get_input_details()[0]["index"]
        interpreter.resize_tensor_input(entry, shape)
        interpreter.allocate_tensors()
        return interpreter, entry, interpreter.get_output_details()[0]["index"]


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
