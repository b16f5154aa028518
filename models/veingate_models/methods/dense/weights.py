"""Moves the describer's weights between its ONNX file and a network that can be trained."""

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from veingate_models.describer.network import DenseDescriber


def describer_from(model: bytes) -> DenseDescriber:
    """Export folded the batch norms away. So they stay, for a few hands would only upset them."""
    network = DenseDescriber().eval()
    for layers in list(network.modules()):
        if isinstance(layers, nn.Sequential) and isinstance(layers[1], nn.BatchNorm2d):
            assert isinstance(layers[0], nn.Conv2d)
            layers[0], layers[1] = fuse_conv_bn_eval(layers[0], layers[1]), nn.Identity()
    stored = _stored(onnx.load_from_string(model))
    network.load_state_dict(
        {name: torch.tensor(numpy_helper.to_array(stored[name])) for name in network.state_dict()}
    )
    return network


def blended(model: bytes, tuned: dict[str, Tensor], share: float) -> bytes:
    """The file, with its weights moved that share of the way to the tuned ones."""
    proto = onnx.load_from_string(model)
    stored = _stored(proto)
    for name, tensor in tuned.items():
        mixed = (1 - share) * numpy_helper.to_array(stored[name]) + share * tensor.numpy()
        stored[name].CopyFrom(numpy_helper.from_array(mixed, stored[name].name))
    # Makes even unmoved weights a kind of their own, or a site would take the shipped calibration.
    proto.doc_string = "Fitted to an owner's camera."
    return bytes(proto.SerializeToString())


def _stored(proto: onnx.ModelProto) -> dict[str, onnx.TensorProto]:
    return {each.name.replace("weight_bias", "bias"): each for each in proto.graph.initializer}
