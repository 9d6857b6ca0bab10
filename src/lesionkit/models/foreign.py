"""Wrap an ONNX model from elsewhere so that it takes and gives what ours do, and give it a card."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.models.card import METADATA_KEY, Card
from lesionkit.models.model import Model

_OPSET = 13  # the first in which the nodes below have their present form
_LEAST = 1e-7  # probability, which keeps its logarithm finite


@dataclass(frozen=True)
class Foreign:
    """What a model's graph cannot say. It is given (RGB / 255 − `mean`) / `std`, or BGR with `bgr`.

    `outputs` names what each of its outputs along the class axis stands for: one of the card's classes,
    or "lesion" for an outline. Several may share a name. A lone output is the chance of that name.
    """

    outputs: Sequence[str]
    gives: Literal["logits", "probabilities"]
    mean: Sequence[float]
    std: Sequence[float]
    bgr: bool = False


def input_size(path: Path) -> tuple[int, int] | None:
    """The width and height that the model's graph fixes, if it does."""
    _, (height, width) = _layout(_load(path))
    return (width, height) if width and height else None


def adopt(source: Path, foreign: Foreign, card: Card, output: Path) -> Model:
    """Write the model to `output`, once it has run on a trial picture."""
    model = _load(source)
    graph = _Additions()
    channels_first, fixed = _layout(model)
    given, returned = _picture(model), model.graph.output[0]
    width, height = card.input_size
    if all(fixed) and fixed != (height, width):
        raise InputError(f"{source} takes pictures of {fixed[1]} × {fixed[0]}, not {width} × {height}.")

    values = graph.add("Transpose", graph.add("Cast", "pixels", to=TensorProto.FLOAT), perm=(0, 3, 1, 2))
    values = graph.resized(values, graph.constant([height, width]))
    if foreign.bgr:
        values = graph.add("Gather", values, [2, 1, 0], axis=1)
    mean, std = (255 * np.array(part, np.float32).reshape(-1, 1, 1) for part in (foreign.mean, foreign.std))
    values = graph.add("Div", graph.add("Sub", values, mean), std)
    if not channels_first:
        values = graph.add("Transpose", values, perm=(0, 2, 3, 1))
    graph.add("Cast", values, to=given.type.tensor_type.elem_type, output=given.name)
    before = len(graph.nodes)

    values = graph.add("Cast", returned.name, to=TensorProto.FLOAT)
    is_map, count = card.task == "outline", len(foreign.outputs)
    if not is_map:
        values = graph.add("Flatten", values)
    elif len(returned.type.tensor_type.shape.dim) == 3:
        values = graph.add("Unsqueeze", values, [1])
    elif not channels_first:
        values = graph.add("Transpose", values, perm=(0, 3, 1, 2))
    if foreign.gives == "logits":
        values = graph.add("Sigmoid", values) if count == 1 else graph.add("Softmax", values, axis=1)
    graph.add("Identity", values, output="lesionkit/chances")
    if is_map:
        places = [place for place, name in enumerate(foreign.outputs) if name == "lesion"]
        lesion = graph.add("ReduceSum", graph.add("Gather", values, places, axis=1), [1])
        logits = graph.add("Sub", graph.log(lesion), graph.log(graph.add("Sub", np.float32(1), lesion)))
        logits = graph.resized(logits, graph.add("Slice", graph.add("Shape", "pixels"), [1], [3]))
    else:
        names = [*foreign.outputs, *["other"] * (count == 1)]
        if count == 1:
            values = graph.add("Concat", values, graph.add("Sub", np.float32(1), values), axis=1)
        sums = np.equal.outer(names, card.classes).astype(np.float32)
        logits = graph.log(graph.add("MatMul", values, sums))
    graph.add("Identity", logits, output="logits")

    inner = model.graph
    model.graph.CopyFrom(
        helper.make_graph(
            [*graph.nodes[:before], *inner.node, *graph.nodes[before:]],
            card.name,
            [helper.make_tensor_value_info("pixels", TensorProto.UINT8, ("batch", "height", "width", 3))],
            [
                helper.make_tensor_value_info(n, TensorProto.FLOAT, None)
                for n in ("lesionkit/chances", "logits")
            ],
            inner.initializer,
        )
    )
    model.ir_version = max(model.ir_version, 7)  # Before 4, each weight had to be an input as well.
    helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    content = model.SerializeToString()
    _try_out(content, source, foreign, card)
    write_atomically(output, content)
    return Model(output)


class _Additions:
    """The nodes that go before and after the model's own."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []

    def add(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self.constant(one) for one in inputs]
        output = output or f"lesionkit/{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.asarray(value)))

    def log(self, values: str) -> str:
        return self.add("Log", self.add("Max", values, np.float32(_LEAST)))

    def resized(self, values: str, height_and_width: str) -> str:
        sizes = self.add(
            "Concat", self.add("Slice", self.add("Shape", values), [0], [2]), height_and_width, axis=0
        )
        return self.add("Resize", values, "", "", sizes, mode="linear")


def _load(path: Path) -> onnx.ModelProto:
    """With names that cannot clash with ours, and operators no older than ours."""
    try:
        model = onnx.load(path, format="protobuf")
        if any(entry.key == METADATA_KEY for entry in model.metadata_props):
            raise InputError(f"{path} has a card already.")
        if any(not used.domain and used.version < _OPSET for used in model.opset_import):
            model = onnx.version_converter.convert_version(model, _OPSET)
        return onnx.compose.add_prefix(model, "model/")
    except (OSError, DecodeError, RuntimeError, onnx.checker.ValidationError) as error:
        raise InputError(f"{path} is not a readable ONNX model: {error}") from error


def _picture(model: onnx.ModelProto) -> onnx.ValueInfoProto:
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = [one for one in model.graph.input if one.name not in weights]
    if len(inputs) != 1 or len(inputs[0].type.tensor_type.shape.dim) != 4:
        raise InputError("The model must have one input, a batch of pictures with three channels.")
    return inputs[0]


def _layout(model: onnx.ModelProto) -> tuple[bool, tuple[int, int]]:
    """Whether the channels come first, and the height and width, which are 0 where they are free."""
    _, first, middle, last = (dim.dim_value for dim in _picture(model).type.tensor_type.shape.dim)
    return (False, (first, middle)) if last == 3 else (True, (middle, last))


def _try_out(content: bytes, source: Path, foreign: Foreign, card: Card) -> None:
    pixels = np.random.default_rng(0).integers(256, size=(1, *card.input_size[::-1], 3), dtype=np.uint8)
    count = len(foreign.outputs)
    with TemporaryDirectory() as folder:
        (path := Path(folder, source.name)).write_bytes(content)
        try:
            chances = Model(path).outputs(pixels)["lesionkit/chances"]
        except Exception as error:  # ONNX Runtime's errors share no base class of their own.
            raise InputError(
                f"{source} does not run as a {card.task} model of {count} classes: {error}"
            ) from error
    if chances.shape[1] != count:
        raise InputError(f"{source} gives {chances.shape[1]} classes, but {count} are named.")
    if not (-1e-3 <= chances.min() <= chances.max() <= 1.001):
        raise InputError(f"{source} gives values outside 0 to 1, so they are logits, not probabilities.")
