"""Rewrites the fp32 graph in int8. Activation scales are fixed, so an answer never depends on the rest of its batch."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from train.model.batches import Batch
from train.model.network import Dense, Tagger

Range = tuple[float, float]

# Seven bits: with eight, processors without VNNI saturate their 16-bit sums.
_LARGEST_WEIGHT = 63
_ACTIVATION_STEPS = 255
# Operators that only move values about.
_MOVERS = ("Concat", "Gather", "Reshape", "Slice")
_RUNTIME_OPERATORS = "com.microsoft"


@torch.no_grad()
def input_ranges(model: Tagger, batches: Iterable[Batch]) -> dict[str, Range]:
    """By weight name, the range of each dense layer's inputs. The mean of the batches' extremes clips outliers."""
    extremes: dict[str, list[Range]] = defaultdict(list)
    hooks = [
        layer.register_forward_pre_hook(
            lambda _, inputs, seen=extremes[f"{name}.weight"]: seen.append(
                (inputs[0].min().item(), inputs[0].max().item())
            )
        )
        for name, layer in model.named_modules()
        if isinstance(layer, Dense)
    ]
    for batch in batches:
        model(*batch.inputs)
    for hook in hooks:
        hook.remove()
    # The embedding tables are stored in the first layer's steps, and must lose no rare piece.
    tables = torch.cat([model.pieces.weight.flatten(), model.traits.weight.flatten(), torch.ones(1)])
    extremes["word.weight"] = [(tables.min().item(), tables.max().item())]
    return {name: tuple(np.mean(seen, axis=0).tolist()) for name, seen in extremes.items()}


def quantise(model: onnx.ModelProto, ranges: dict[str, Range]) -> tuple[onnx.ModelProto, dict[str, NDArray]]:
    """The int8 graph, and by name the values to which it rounds the weights."""
    int8 = _Int8Graph(model.graph, ranges)
    for output in model.graph.output:
        int8.add_floats(output.name)
    tensors = [numpy_helper.from_array(value, name) for name, value in int8.constants.items()]
    graph = helper.make_graph(list(int8.nodes.values()), "tagger", model.graph.input, model.graph.output, tensors)
    operators = [*model.opset_import, helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=model.ir_version), int8.rounded


def take_rounded_weights(model: onnx.ModelProto, rounded: dict[str, NDArray]) -> None:
    """Gives an fp32 graph the int8 one's weights, so that replicas on a GPU and on a CPU seldom answer differently."""
    for tensor in model.graph.initializer:
        if tensor.name in rounded:
            tensor.CopyFrom(numpy_helper.from_array(rounded[tensor.name], tensor.name))


class _Layer(NamedTuple):
    """The names of a dense layer's operands in the fp32 graph."""

    rows: str
    weight: str
    bias: str


class _Int8Graph:
    """Grows from the outputs back, so it holds only what they need. Each `add_` method returns its tensor's name."""

    def __init__(self, graph: onnx.GraphProto, ranges: dict[str, Range]) -> None:
        self.nodes: dict[str, onnx.NodeProto] = {}
        self.constants: dict[str, NDArray] = {}
        self.rounded: dict[str, NDArray[np.float32]] = {}
        self._makers = {name: node for node in graph.node for name in node.output}
        self._values = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self._layers: dict[str, _Layer] = {}
        for node in graph.node:
            # The exporter writes a layer as one Gemm, or as a MatMul and an Add. It leaves out a bias of zeros.
            if node.op_type in ("Gemm", "MatMul") and node.input[1] in ranges:
                self._layers[node.output[0]] = _Layer(*[*node.input, ""][:3])
                self._round_layer(node.input[1], *ranges[node.input[1]])
            elif node.op_type == "Add" and node.input[0] in self._layers and node.input[1] in self._values:
                self._layers[node.output[0]] = self._layers[node.input[0]]._replace(bias=node.input[1])

    def add_floats(self, name: str) -> str:
        """A tensor as the fp32 graph has it."""
        if name in self._values:
            self.constants[name] = self._values[name]
        elif name in self.nodes:
            pass
        elif name in self._layers:
            rows, weight, bias = self._layers[name]
            operands = [self._add_bytes(rows, weight), weight, f"{weight}.step", f"{weight}.scale", f"{weight}.zero"]
            self._add("MatMulIntegerToFloat", [*operands, "", self.add_floats(bias)], name, _RUNTIME_OPERATORS)
        elif name in self._makers:
            node = self._makers[name]
            for source in node.input:
                self.add_floats(source)
            self.nodes.setdefault(node.output[0], node)
        return name

    def _round_layer(self, weight: str, least: float, most: float) -> None:
        step = (max(most, 0) - min(least, 0)) / _ACTIVATION_STEPS
        scales = np.abs(self._values[weight]).max(axis=0).clip(min=1e-8) / _LARGEST_WEIGHT
        self.constants |= {
            weight: np.round(self._values[weight] / scales).astype(np.int8),
            f"{weight}.scale": scales,
            f"{weight}.step": np.array(step, np.float32),
            f"{weight}.zero": np.array(round(-min(least, 0) / step), np.uint8),
        }
        self.rounded[weight] = self.constants[weight] * scales

    def _add_bytes(self, name: str, reader: str) -> str:
        """A tensor in the steps of the layer that reads it. It is rounded early, since bytes are cheaper to move."""
        node, target, scale = self._makers.get(name), f"{name}.for.{reader}", [f"{reader}.step", f"{reader}.zero"]
        step, zero = map(self.constants.__getitem__, scale)
        if node is None:
            steps = np.round(self._values[name] / step + zero).clip(0, _ACTIVATION_STEPS)
            self.constants[target], self.rounded[name] = steps.astype(np.uint8), (steps - zero) * step
        elif node.op_type == "Relu" and zero == 0:
            return self._add_bytes(node.input[0], reader)
        elif node.op_type in _MOVERS or (node.op_type == "Pad" and zero == 0):
            moved = len(node.input) if node.op_type == "Concat" else 1
            sources = [self._add_bytes(source, reader) for source in node.input[:moved]]
            options = {part.name: helper.get_attribute_value(part) for part in node.attribute}
            self._add(node.op_type, [*sources, *map(self.add_floats, node.input[moved:])], target, **options)
        else:
            self._add("QuantizeLinear", [self.add_floats(name), *scale], target)
        return target

    def _add(self, operator: str, inputs: list[str], output: str, domain: str | None = None, **options: Any) -> None:
        self.nodes.setdefault(output, helper.make_node(operator, inputs, [output], domain=domain, **options))
