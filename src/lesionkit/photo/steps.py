"""The stages' intermediate pictures, for whoever asks for them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import cv2
import numpy as np

_PICTURES: ContextVar[dict[str, np.ndarray] | None] = ContextVar("pictures", default=None)


@contextmanager
def recorded() -> Iterator[dict[str, np.ndarray]]:
    """Collects what this thread's stages `show`, as bytes. A name that comes again gets a number."""
    with _PICTURES.set(pictures := dict[str, np.ndarray]()):
        yield pictures


def is_recording() -> bool:
    return _PICTURES.get() is not None


def show(name: str, picture: np.ndarray) -> None:
    """RGB bytes, a mask, or numbers, whose range becomes black to white."""
    if (pictures := _PICTURES.get()) is None:
        return
    if picture.dtype == bool:
        picture = picture * np.uint8(255)
    elif picture.ndim == 2:
        picture = cv2.normalize(picture.astype(np.float32), np.empty(0), 0, 255, cv2.NORM_MINMAX).round()
    earlier = sum(known.rstrip("-0123456789") == name for known in pictures)
    pictures[f"{name}-{earlier + 1}" if earlier else name] = picture.astype(np.uint8)
