"""Rewrites the fp32 graph in int8. Activation scales are fixed, so an answer never depends on the rest of its batch."""

import copy
from collections import defaultdict
from collections.abc import Iterable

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
_LARGEST_TABLE_VALUE = 127
_ACTIVATION_STEPS = 255
_TABLES = ("pieces.weight",)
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
    return {name: tuple(np.mean(seen, axis=0).tolist()) for name, seen in extremes.items()}


def quantise(model: onnx.ModelProto, ranges: dict[str, Range]) -> onnx.ModelProto:
    values = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes: list[onnx.NodeProto] = []
    for node in model.graph.node:
        if node.op_type == "Gemm":
            nodes += _dense(node, values, ranges[node.input[1]])
        elif node.op_type == "Gather" and node.input[0] in _TABLES:
            nodes += _table(node, values)
        else:
            nodes.append(node)
    tensors = [numpy_helper.from_array(value, name) for name, value in values.items()]
    graph = helper.make_graph(nodes, "tagger", model.graph.input, model.graph.output, tensors)
    operators = [*model.opset_import, helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
    return helper.make_model(graph, opset_imports=operators, ir_version=model.ir_version)


def with_rounded_weights(model: onnx.ModelProto, int8: onnx.ModelProto) -> onnx.ModelProto:
    """The fp32 graph with its int8 form's weights, so that replicas on a GPU and on a CPU seldom answer differently."""
    values = {tensor.name: numpy_helper.to_array(tensor) for tensor in int8.graph.initializer}
    rounded = copy.deepcopy(model)
    for tensor in rounded.graph.initializer:
        if (scale := values.get(f"{tensor.name}.scale")) is not None:
            tensor.CopyFrom(numpy_helper.from_array(values[tensor.name] * scale, tensor.name))
    return rounded


def _dense(node: onnx.NodeProto, values: dict[str, NDArray], inputs: Range) -> list[onnx.NodeProto]:
    rows, weight, *bias = node.input
    step = (max(inputs[1], 0) - min(inputs[0], 0)) / _ACTIVATION_STEPS
    values[weight], values[f"{weight}.scale"] = _rounded(values[weight], _LARGEST_WEIGHT, axis=0)
    values[f"{weight}.step"] = np.array(step, np.float32)
    values[f"{weight}.zero"] = np.array(round(-min(inputs[0], 0) / step), np.uint8)
    operands = [f"{weight}.input", weight, f"{weight}.step", f"{weight}.scale", f"{weight}.zero", "", *bias]
    return [
        helper.make_node("QuantizeLinear", [rows, f"{weight}.step", f"{weight}.zero"], [f"{weight}.input"]),
        helper.make_node("MatMulIntegerToFloat", operands, node.output, domain=_RUNTIME_OPERATORS),
    ]


def _table(node: onnx.NodeProto, values: dict[str, NDArray]) -> list[onnx.NodeProto]:
    table, ids = node.input
    values[table], values[f"{table}.scale"] = _rounded(values[table], _LARGEST_TABLE_VALUE, axis=None)
    # Not DequantizeLinear: onnxruntime's optimiser would quantise what follows it again, which spoils the answers.
    return [
        helper.make_node("Gather", [table, ids], [f"{table}.rows"]),
        helper.make_node("Cast", [f"{table}.rows"], [f"{table}.steps"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{table}.steps", f"{table}.scale"], node.output),
    ]


def _rounded(weights: NDArray, largest: int, axis: int | None) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.asarray(np.abs(weights).max(axis=axis).clip(min=1e-8) / largest, np.float32)
    return np.round(weights / scales).astype(np.int8), scales
