"""Run an ONNX model, and read and write its card."""

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.models.card import METADATA_KEY, Card

WEIGHTS = Path(__file__).with_name("weights")
# Named one by one: ONNX Runtime's own list includes a provider that calls a cloud service.
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

type Run = Callable[[np.ndarray], np.ndarray]
"""A batch of inputs to a batch of outputs: `Model.run`, or a network that is still in training."""


class Model:
    """One ONNX file. It loads on first use, and threads may share it.

    With `task`, a model made for another task is refused.
    """

    def __init__(self, path: str | Path, task: str | None = None) -> None:
        self.path = Path(path)
        self._task = task
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Card] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # A cluster's worker has its own install, so a bundled model travels by name.
        if self.path.parent == WEIGHTS:
            return bundled, (self.path.stem,)
        return Model, (self.path.absolute(), self._task)

    @property
    def card(self) -> Card:
        return self._load()[1]

    @cached_property
    def sha256(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def load_ahead(self) -> None:
        """Begin to load on another core. A faulty file is left for the first use to report."""

        def load() -> None:
            with suppress(Exception):
                self._load()

        if self._loaded is None and not self._lock.locked():
            threading.Thread(target=load).start()

    def run(self, batch: np.ndarray) -> np.ndarray:
        """The model's last output for a batch."""
        return [*self.outputs(batch).values()][-1]

    def outputs(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        """Each of the model's outputs for a batch, by its name."""
        session = self._load()[0]
        values = session.run(None, {session.get_inputs()[0].name: np.ascontiguousarray(batch)})
        return {output.name: value for output, value in zip(session.get_outputs(), values, strict=True)}

    def _load(self) -> tuple[Any, Card]:
        with self._lock:
            if self._loaded is None:
                session = _open_session(self.path)
                text = session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)
                if text is None:
                    raise InputError(
                        f"{self.path} has no lesionkit card. Make models with `lesionkit train`."
                    )
                card = Card.from_json(text)
                if self._task not in (None, card.task):
                    raise InputError(f"{self.path} is a model for {card.task}, not for {self._task}.")
                # The int8 layers are made for the CPU: on CUDA, each would cost a copy there and back.
                if _has_cuda() and not card.recipe.get("quantise"):
                    session.set_providers([_CUDA, _CPU])
                self._loaded = session, card
            return self._loaded


@cache
def bundled(name: str) -> Model:
    """A model that ships with lesionkit, loaded once for the whole process."""
    return Model(WEIGHTS / f"{name}.onnx")


def write_card(source: Path, card: Card, destination: Path) -> None:
    """Save the ONNX model at `source` to `destination`, with `card` as its card."""
    import onnx

    model = onnx.load(source)
    onnx.helper.set_model_props(model, {METADATA_KEY: card.to_json()})
    write_atomically(destination, model.SerializeToString())


def _has_cuda() -> bool:
    import onnxruntime

    return _CUDA in onnxruntime.get_available_providers()


def _open_session(path: Path) -> Any:
    import onnxruntime

    if not path.is_file():
        raise InputError(f"There is no model file at {path}.")
    options = onnxruntime.SessionOptions()
    # Batches run a photo on each core, which is faster than spreading one small network over them.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, [_CPU])
    except Exception as error:  # ONNX Runtime's errors share no base class of their own.
        raise InputError(f"{path} is not a readable ONNX model: {error}") from error
