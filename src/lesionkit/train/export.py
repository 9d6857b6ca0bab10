"""A trained network to one ONNX file."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from lesionkit.models.card import Card
from lesionkit.models.model import write_card

_ANY_SHAPE = ("outline", "suitability")  # these follow the photo's shape; the others see their own size
_LARGE = 1024  # values in a tensor that is worth storing at half precision


def export(network: nn.Module, card: Card, path: Path) -> None:
    """Write `network`, which takes RGB bytes, with its card. It runs on one picture at a time."""
    width, height = card.input_size
    example = torch.zeros(1, height, width, 3, dtype=torch.uint8)
    free = {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC} if card.task in _ANY_SHAPE else None
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network.eval(), (example,), dynamic_shapes=(free,), external_data=False, verbose=False
        )
    assert program is not None
    model = program.model_proto
    _strip(model.graph)
    _halve(model.graph)
    onnx.save(model, path)
    write_card(path, card, path)


def _strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes, whose stack traces hold paths of the training machine."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]


def _halve(graph: onnx.GraphProto) -> None:
    """Store large weights as float16. ONNX Runtime widens them again as it loads the model."""
    casts = []
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= _LARGE and np.abs(values).max() < 6e4:
            casts.append(
                helper.make_node("Cast", [f"{tensor.name}.half"], [tensor.name], to=onnx.TensorProto.FLOAT)
            )
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{tensor.name}.half"))
    nodes = [*casts, *graph.node]
    del graph.node[:]
    graph.node.extend(nodes)
