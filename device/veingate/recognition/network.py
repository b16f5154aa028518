"""Runs one ONNX network on the CPU."""

import os

from veingate.arrays import Floats

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read at import; the API switch comes too late.

import onnxruntime


class Network:
    def __init__(self, model: bytes, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, *inputs: Floats) -> Floats:
        output: Floats = self._session.run(None, dict(zip(self._inputs, inputs, strict=True)))[0]
        return output
