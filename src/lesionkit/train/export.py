"""A trained network to one ONNX file."""

import logging
import warnings
from pathlib import Path

import onnx
import torch

from lesionkit.models.card import Card
from lesionkit.models.model import write_card
from lesionkit.train.fine_tune import own_weights
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.weights import halve, keep_all, quantised, restore_names

_ANY_SHAPE = ("outline", "suitability")  # these follow the photo's shape; the others see their own size


def export(network: FromBytes, card: Card, path: Path) -> None:
    """Write `network`, which takes RGB bytes, with its card. It runs on one picture at a time."""
    width, height = card.input_size
    example = torch.zeros(1, height, width, 3, dtype=torch.uint8)
    free = {1: torch.export.Dim.DYNAMIC, 2: torch.export.Dim.DYNAMIC} if card.task in _ANY_SHAPE else None
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            FromBytes(network.network, every_output=True).eval(),
            (example,),
            input_names=["pixels"],
            output_names=getattr(network.network, "outputs", ["logits"]),
            dynamic_shapes=(free,),
            external_data=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    _strip(model.graph)
    weights = {name: tensor.cpu().numpy() for name, tensor in own_weights(network).items()}
    restore_names(model.graph, weights)
    if card.recipe.get("quantise"):
        model = quantised(model)
    halve(model.graph)
    keep_all(model.graph, weights)
    onnx.save(model, path)
    write_card(path, card, path)


def _strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes, whose stack traces hold paths of the training machine."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
