"""From the ONNX operators that veingate's convolutional networks use to LiteRT's."""

from collections import Counter
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, numpy_helper

from veingate.arrays import Floats
from veingate.errors import VeingateError
from veingate_models.litert.graph import Graph, Grid, Map


def translate(exact: bytes, calibrated: bytes | None, description: str) -> bytes:
    """The network `exact`, with the same input and output.

    Given its int8 twin `calibrated`, it is quantized to the same ranges, so it needs no pictures.
    """
    source = onnx.load_from_string(exact).graph
    grids = _grids(onnx.load_from_string(calibrated).graph) if calibrated else None
    translation = _Translation(source, grids)
    return translation.graph.serialize(translation.maps[source.output[0].name], description)


def _constants(graph: onnx.GraphProto) -> dict[str, Any]:
    return {each.name: numpy_helper.to_array(each) for each in graph.initializer}


def _grids(graph: onnx.GraphProto) -> dict[str, Grid]:
    constants, grids = _constants(graph), {}
    for node in graph.node:
        if node.op_type == "QuantizeLinear":
            name, scale, zero = node.input
            offset = 128 if constants[zero].dtype == np.uint8 else 0
            grid = float(constants[scale].item()), int(constants[zero].item()) - offset
            grids[name.removesuffix("_QuantizeLinear_Input")] = grid
    return grids


class _Translation:
    def __init__(self, source: onnx.GraphProto, grids: dict[str, Grid] | None) -> None:
        self._constants, self._grids = _constants(source), grids
        entry = source.input[0]
        graph = self.graph = Graph([side.dim_value for side in entry.type.tensor_type.shape.dim])
        first = graph.transpose(graph.input, (0, 2, 3, 1))
        self.maps = {entry.name: graph.on_grid(first, (grids or {}).get(entry.name))}

        readers = Counter(name for node in source.node for name in node.input)
        reader = {name: node for node in source.node for name in node.input}
        absorbed: set[str] = set()
        for node in source.node:
            run = [node]  # The node, and those that follow it with no branch.
            while len(run) < 3 and readers[run[-1].output[0]] == 1:
                run.append(reader[run[-1].output[0]])
            if node.output[0] not in absorbed:
                absorbed |= {each.output[0] for each in self._take(run)}

    def _take(self, run: list[NodeProto]) -> list[NodeProto]:
        """Translates the first node, with any that merge into it, and returns them."""
        node, kinds = run[0], [each.op_type for each in run]
        unshuffle = kinds == ["Reshape", "Transpose", "Reshape"]
        relu = kinds[1:2] == ["Relu"] and kinds[0] in ("Conv", "Add")
        run = run[: 3 if unshuffle else 1 + relu]
        name, graph, about = run[-1].output[0], self.graph, _attributes(node)
        maps = [self.maps[each] for each in node.input if each in self.maps]
        values = [self._constants[each] for each in node.input if each in self._constants]

        match node.op_type:
            case "Conv" if _is_plain_or_depthwise(about, values[0]):
                result = self._convolution(maps[0], values, about, self._grid(name), relu)
            case "Add" if len(maps) == 2:
                result = graph.sum(maps[0], maps[1], self._grid(name), relu=relu)
            case "Concat" if about["axis"] == 1:
                result = graph.stack(maps, None if maps[0].flat else self._grid(name))
            case "Resize" if about["mode"] == b"nearest" and list(values[-1]) == [1, 1, 2, 2]:
                result = graph.unfold(graph.stack(4 * maps, maps[0].grid), 2)
            case "DepthToSpace" if about["mode"] == b"CRD":
                count, side = maps[0].channels, about["blocksize"]
                order = np.arange(count).reshape(-1, side**2).T.ravel()
                picks = np.eye(count, dtype=np.float32)[order, :, None, None]
                result = graph.unfold(self._picked(maps[0], picks), side)
            case "Reshape" if unshuffle and _attributes(run[1])["perm"] == [0, 1, 3, 5, 2, 4]:
                side = int(values[0][-1])
                count = maps[0].channels * side**2
                picks = np.eye(count, dtype=np.float32).reshape(count, -1, side, side)
                result = graph.on_grid(self._picked(maps[0], picks), self._grid(name))
            case "Reshape" if len(values[0]) == 2:
                result = graph.flatten(maps[0], int(values[0][1]))
            case "ReduceMean" if about["keepdims"] and set(values[0] % 4) == {2, 3}:
                result = graph.mean(maps[0], self._grid(name))
            case _:
                raise VeingateError(
                    f"This network's {node.op_type} has no translation for LiteRT. Only the "
                    'locator and the dense describer convert: keep runtime = "onnxruntime".'
                )
        self.maps[name] = result
        return run

    def _convolution(
        self,
        source: Map,
        values: list[Floats],
        about: dict[str, Any],
        grid: Grid | None,
        relu: bool,
    ) -> Map:
        weights = values[0]
        bias = values[1] if values[1:] else np.zeros(len(weights), np.float32)
        pads, strides = about.get("pads", [0] * 4), about.get("strides", [1, 1])
        same = strides == [1, 1] and pads == 2 * [(side - 1) / 2 for side in weights.shape[2:]]
        if any(pads) and not same:
            source = self.graph.pad(source, *pads)
        return self.graph.convolve(
            source, weights, bias, grid, strides=strides, same_size=same, relu=relu
        )

    def _picked(self, source: Map, picks: Floats) -> Map:
        """Moves values about with a kernel of zeros and ones."""
        bias = np.zeros(len(picks), np.float32)
        return self.graph.convolve(source, picks, bias, source.grid, strides=picks.shape[2:])

    def _grid(self, name: str) -> Grid | None:
        if self._grids is not None and name not in self._grids:
            raise VeingateError("The bundle's int8 network is not made from its float32 one.")
        return None if self._grids is None else self._grids[name]


def _is_plain_or_depthwise(about: dict[str, Any], weights: Floats) -> bool:
    groups = about.get("group", 1)
    undilated = set(about.get("dilations", [1])) == {1}
    return undilated and (groups == 1 or weights.shape[:2] == (groups, 1))


def _attributes(node: NodeProto) -> dict[str, Any]:
    return {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
