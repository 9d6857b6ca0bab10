"""How weights are stored in an ONNX file: small, and under names that let training take them up again."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

_LARGE = 1024  # values in a tensor that is worth storing at half precision
_HALF, _TRANSPOSED = ".half", ".T"
_WHOLE, _SCALE, _TURNED = "_quantized", "_scale", "_Transposed"  # the quantiser's endings
FOLDED_SHIFT = "_bias"  # the exporter's, after the name of a convolution's filters


def restore_names(graph: onnx.GraphProto, parameters: Mapping[str, np.ndarray]) -> None:
    """The exporter numbers the parameters that it transposes or expands. Their values give them away."""
    present = {tensor.name for tensor in graph.initializer}
    lost = {name: values for name, values in parameters.items() if name not in present}
    forms = {(v.shape, v.tobytes()): name for name, v in lost.items()}
    forms |= {(v.T.shape, v.T.tobytes()): name + _TRANSPOSED for name, v in lost.items() if v.ndim == 2}
    renamed = {}
    for tensor in graph.initializer:
        name = forms.get((tuple(tensor.dims), numpy_helper.to_array(tensor).tobytes()))
        if name and tensor.name not in parameters:
            renamed[tensor.name], tensor.name = name, name
    for node in graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def keep_all(graph: onnx.GraphProto, weights: Mapping[str, np.ndarray]) -> None:
    """Add the weights that the graph has merged, reshaped or dropped, so that each has its name."""
    stored = stored_weights(graph)
    graph.initializer.extend(numpy_helper.from_array(v, n) for n, v in weights.items() if n not in stored)


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    """The model with its backbone's linear layers in whole numbers, which halves their time."""
    layers = [n.name for n in model.graph.node if n.op_type == "MatMul" and ".backbone." in n.input[1]]
    if not layers:
        return model
    logging.disable(logging.WARNING)  # The quantiser advises, on the root logger, a step that is done.
    try:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            # Seven bits: with eight, sums overflow on x86 processors without VNNI.
            quantize_dynamic(model, path, ["MatMul"], True, reduce_range=True, nodes_to_quantize=layers)
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def halve(graph: onnx.GraphProto) -> None:
    """Store large weights as float16. ONNX Runtime widens them again as it loads the model."""
    casts = []
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if (
            values.dtype == np.float32
            and values.ndim > 1
            and values.size >= _LARGE
            and abs(values).max() < 6e4
        ):
            name = tensor.name + _HALF
            casts.append(helper.make_node("Cast", [name], [tensor.name], to=onnx.TensorProto.FLOAT))
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)


def stored_weights(graph: onnx.GraphProto) -> dict[str, np.ndarray]:
    """Each stored tensor under its torch name, in torch's layout."""
    stored = {t.name.removesuffix(_HALF): numpy_helper.to_array(t) for t in graph.initializer}
    for name in [name.removesuffix(_WHOLE) for name in stored if name.endswith(_WHOLE)]:
        stored[name] = stored[name + _WHOLE] * stored[name + _SCALE]
    for ending in (_TURNED, _TRANSPOSED):
        stored = {n.removesuffix(ending): v.T if n.endswith(ending) else v for n, v in stored.items()}
    return stored
