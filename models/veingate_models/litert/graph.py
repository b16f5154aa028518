"""Builds a LiteRT graph operator by operator. Maps are batch × rows × columns × channels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from veingate.arrays import Floats

Grid = tuple[float, int]  # An int8 tensor's scale and zero point.


@dataclass(frozen=True)
class Map:
    index: int
    channels: int
    grid: Grid | None  # None for float32.
    flat: bool = False  # One row, in ONNX's order.


class Graph:
    """Only the input's size is written: the interpreter works out the others."""

    def __init__(self, input_shape: Sequence[int]) -> None:
        self._buffers = [schema.BufferT()]
        self._codes: list[int] = []
        self._graph = schema.SubGraphT(tensors=[], operators=[], inputs=[0])
        self.input = Map(self._tensor(input_shape, "float32"), input_shape[1], None)

    def serialize(self, output: Map, description: str) -> bytes:
        self._graph.outputs = [(output if output.flat else self._as_in_onnx(output)).index]
        model = schema.ModelT(
            version=3,
            operatorCodes=[
                schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code)
                for code in self._codes
            ],
            subgraphs=[self._graph],
            description=description,
            buffers=self._buffers,
        )
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def on_grid(self, source: Map, grid: Grid | None) -> Map:
        if source.grid == grid:
            return source
        return self._add(
            "QUANTIZE" if grid else "DEQUANTIZE", [source.index], source.channels, grid
        )

    def transpose(self, source: Map, order: Sequence[int]) -> Map:
        inputs = [source.index, self._constant(np.array(order, np.int32))]
        return self._add("TRANSPOSE", inputs, source.channels, source.grid)

    def pad(self, source: Map, top: int, left: int, bottom: int, right: int) -> Map:
        margins = self._constant(np.array([[0, 0], [top, bottom], [left, right], [0, 0]], np.int32))
        return self._add("PAD", [source.index, margins], source.channels, source.grid)

    def convolve(
        self,
        source: Map,
        weights: Floats,
        bias: Floats,
        grid: Grid | None,
        *,
        strides: Sequence[int] = (1, 1),
        same_size: bool = False,
        relu: bool = False,
    ) -> Map:
        """`weights` is outputs × inputs × rows × columns, with one input if depthwise."""
        depthwise = weights.shape[1] != source.channels
        kernel_scales = bias_scales = None
        if source.grid:
            kernel_scales = np.maximum(np.abs(weights).max((1, 2, 3)) / 127, 1e-9)
            # A channel whose weights have died must still have room for its bias.
            kernel_scales = np.maximum(kernel_scales, np.abs(bias) / source.grid[0] / 2**30)
            bias_scales = kernel_scales * source.grid[0]
            weights = np.round(weights / kernel_scales[:, None, None, None]).astype(np.int8)
            bias = np.round(bias / bias_scales).astype(np.int32)
        kernel = weights.transpose((1, 2, 3, 0) if depthwise else (0, 2, 3, 1))
        inputs = [
            source.index,
            self._constant(kernel, kernel_scales, axis=3 if depthwise else 0),
            self._constant(bias, bias_scales),
        ]
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1) if depthwise else None
        options = options or schema.Conv2DOptionsT()
        options.strideH, options.strideW = strides
        options.padding = schema.Padding.SAME if same_size else schema.Padding.VALID
        options.fusedActivationFunction = _activation(relu)
        name = "DEPTHWISE_CONV_2D" if depthwise else "CONV_2D"
        return self._add(name, inputs, len(bias), grid, options)

    def sum(self, one: Map, other: Map, grid: Grid | None, *, relu: bool) -> Map:
        options = schema.AddOptionsT(fusedActivationFunction=_activation(relu))
        return self._add("ADD", [one.index, other.index], one.channels, grid, options)

    def stack(self, sources: Sequence[Map], grid: Grid | None) -> Map:
        inputs = [self.on_grid(source, grid).index for source in sources]
        channels = sum(source.channels for source in sources)
        options = schema.ConcatenationOptionsT(axis=-1)
        stacked = self._add("CONCATENATION", inputs, channels, grid, options)
        return replace(stacked, flat=sources[0].flat)

    def mean(self, source: Map, grid: Grid | None) -> Map:
        """Of each channel."""
        inputs = [source.index, self._constant(np.array([1, 2], np.int32))]
        return self._add("MEAN", inputs, source.channels, grid, schema.ReducerOptionsT(True))

    def flatten(self, source: Map, length: int) -> Map:
        inputs = [self._as_in_onnx(source).index, self._constant(np.array([1, length], np.int32))]
        return replace(self._add("RESHAPE", inputs, length, None), flat=True)

    def unfold(self, source: Map, side: int) -> Map:
        """Each cell's channels, in `side`² groups, become a square of cells."""
        options, channels = schema.DepthToSpaceOptionsT(side), source.channels // side**2
        return self._add("DEPTH_TO_SPACE", [source.index], channels, source.grid, options)

    def _as_in_onnx(self, source: Map) -> Map:
        return self.transpose(self.on_grid(source, None), (0, 3, 1, 2))

    def _add(
        self, name: str, inputs: list[int], channels: int, grid: Grid | None, options: Any = None
    ) -> Map:
        scales = None if grid is None else np.array([grid[0]])
        index = self._tensor((1, 1, 1, channels), "int8" if grid else "float32", scales)
        if grid:
            self._graph.tensors[index].quantization.zeroPoint = [grid[1]]
        if (code := getattr(schema.BuiltinOperator, name)) not in self._codes:
            self._codes.append(code)
        operator = schema.OperatorT(self._codes.index(code), inputs, [index])
        if options:
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
            operator.builtinOptions = options
        self._graph.operators.append(operator)
        return Map(index, channels, grid)

    def _constant(self, values: Any, scales: Floats | None = None, axis: int = 0) -> int:
        index = self._tensor(values.shape, values.dtype.name, scales, axis)
        self._graph.tensors[index].buffer = len(self._buffers)
        self._buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def _tensor(
        self, shape: Sequence[int], dtype: str, scales: Floats | None = None, axis: int = 0
    ) -> int:
        tensor = schema.TensorT(list(shape), getattr(schema.TensorType, dtype.upper()))
        if scales is not None:
            tensor.quantization = schema.QuantizationParametersT(
                scale=scales.tolist(), zeroPoint=[0] * len(scales), quantizedDimension=axis
            )
        self._graph.tensors.append(tensor)
        return len(self._graph.tensors) - 1


def _activation(relu: bool) -> int:
    kinds = schema.ActivationFunctionType
    return int(kinds.RELU if relu else kinds.NONE)
