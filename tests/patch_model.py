"""A diagnosis model with the bundled one's outputs, and simple to reason about: its patches are colours."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.models.card import METADATA_KEY, Card


def patch_model(path):
    """Blue speaks for melanoma, and red for a naevus."""
    head = np.zeros((3, 8), np.float32)
    head[2, 0] = head[0, 1] = 0.1
    nodes = [
        helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["floats"], ["planes"], perm=(0, 3, 1, 2)),
        helper.make_node("AveragePool", ["planes"], ["cells"], kernel_shape=(4, 4), strides=(4, 4)),
        helper.make_node("Transpose", ["cells"], ["patches"], perm=(0, 2, 3, 1)),
        helper.make_node("MatMul", ["patches", "head"], ["patch_logits"]),
        helper.make_node("ReduceMean", ["patches"], ["embedding"], axes=(1, 2), keepdims=0),
        helper.make_node("MatMul", ["embedding", "head"], ["logits"]),
    ]
    names = ("patches", "patch_logits", "embedding", "logits")
    graph = helper.make_graph(
        nodes,
        "colours",
        [helper.make_tensor_value_info("pixels", TensorProto.UINT8, ("n", 64, 64, 3))],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names],
        [numpy_helper.from_array(head, "head")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    card = Card("colours", "diagnosis", (64, 64), classes=DIAGNOSES, operating_point={"threshold": 0.1})
    helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    onnx.save(model, path)
    return path
