"""Spares the graph the steps that work out shapes. For a lone text, their number counts more than their size."""

import numpy as np
import onnx
from onnx import numpy_helper

_AS_IN_INPUT, _THE_REST = 0, -1


def fix_reshapes(graph: onnx.GraphProto) -> None:
    """Gives a constant shape to each Reshape that can have one. It needs the exporter's `value_info`."""
    sizes = {
        value.name: [size.dim_value or size.dim_param for size in value.type.tensor_type.shape.dim]
        for value in (*graph.input, *graph.value_info, *graph.output)
    }
    for node in graph.node:
        if node.op_type != "Reshape":
            continue
        before, after = sizes[node.input[0]], sizes[node.output[0]]
        shape = [
            size if isinstance(size, int) else _AS_IN_INPUT if before[axis : axis + 1] == [size] else _THE_REST
            for axis, size in enumerate(after)
        ]
        if shape.count(_THE_REST) <= 1:
            node.input[1] = f"{node.output[0]}.shape"
            graph.initializer.append(numpy_helper.from_array(np.array(shape, np.int64), node.input[1]))
            del node.attribute[:]
    _drop_unused(graph)


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for node in reversed(list(graph.node)):
        if needed.isdisjoint(node.output):
            graph.node.remove(node)
        else:
            needed.update(node.input)
    for tensor in [tensor for tensor in graph.initializer if tensor.name not in needed]:
        graph.initializer.remove(tensor)
