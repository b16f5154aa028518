"""From a trained network to the ONNX files of a bundle."""

import logging
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from torch import nn

from veingate.arrays import Floats
from veingate.recognition import network  # noqa: F401  Turns onnxruntime's telemetry off first.

# isort: split
from onnxruntime import quantization

Choice = Callable[[list[str]], Iterable[int]]  # From a graph's operators to some of their places.

_INPUT = "input"


def exported(
    role: str,
    model: nn.Module,
    examples: Floats,
    left_exact: Choice | None = None,
    clip: bool = True,
) -> dict[str, bytes]:
    """A bundle's files for one network. The examples set the ranges of its int8 form."""
    exact = to_onnx(model, examples[:1])
    small = to_int8(exact, examples[:, None], left_exact, clip)
    return {f"{role}.float32.onnx": exact, f"{role}.int8.onnx": small}


def to_onnx(model: nn.Module, example: Floats) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            model.eval().to(memory_format=torch.contiguous_format),  # type: ignore[call-overload]
            (torch.from_numpy(example),),
            input_names=[_INPUT],
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    graph = proto.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]  # Stack traces, which name the folders of whoever trained.
    return bytes(proto.SerializeToString())


def to_int8(
    model: bytes, examples: Iterable[Floats], left_exact: Choice | None = None, clip: bool = True
) -> bytes:
    """Weights keep to 7 bits, since x86 without VNNI overflows on 8 and gives other templates.

    Operators that `left_exact` picks stay in float32. `clip` fits each range to a usual
    example and not to the most extreme, which suits a shallow network.
    """
    proto = onnx.load_from_string(model)
    nodes = proto.graph.node
    exact = left_exact([node.op_type for node in nodes]) if left_exact else ()
    feeds = ({_INPUT: example} for example in examples)

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> dict[str, Floats] | None:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as folder, _without_advice():
        target = Path(folder) / "int8.onnx"
        quantization.quantize_static(
            proto,
            target,
            Reader(),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[nodes[at].name for at in exact],
            extra_options={"CalibMovingAverage": clip},
        )
        return _with_quick_folding(target.read_bytes())


def _with_quick_folding(model: bytes) -> bytes:
    """A grey input's `PixelUnshuffle(2)` exports as three operators, and one is 8 times faster."""
    proto = onnx.load_from_string(model)
    nodes, three = proto.graph.node, ["Reshape", "Transpose", "Reshape"]
    moving = [node for node in nodes if node.op_type in three][:3]
    if [node.op_type for node in moving] == three and moving[0].input[0] == _INPUT:
        fold = onnx.helper.make_node("SpaceToDepth", [_INPUT], moving[2].output, blocksize=2)
        moving[0].CopyFrom(fold)
        nodes.remove(moving[1])
        nodes.remove(moving[2])
    return bytes(proto.SerializeToString())


@contextmanager
def _without_advice() -> Iterator[None]:
    """The quantizer logs advice for its programmer, which would only worry an owner."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def int8_product(zero: int) -> bytes:
    """A batched integer matrix product, which NumPy lacks a fast one of."""
    text = f"""
        <ir_version: 8, opset_import: ["": 18]>
        product (uint8[batch, m, k] a, int8[batch, k, n] b) => (int32[batch, m, n] c)
        <uint8 zero = {{{zero}}}> {{ c = MatMulInteger(a, b, zero) }}
    """
    return bytes(onnx.parser.parse_model(text).SerializeToString())
