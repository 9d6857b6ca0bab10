"""A way back to a photo that does not keep its decoded pixels in memory."""

import os
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lesionkit.photo.photo import Photo
from lesionkit.photo.read import PhotoSource, read_photo


def way_back(source: PhotoSource) -> Callable[[], Photo | None]:
    """It gives None once a file has changed or gone, or nobody holds a `Photo` any longer."""
    if isinstance(source, Photo):
        return weakref.ref(source)
    if not isinstance(source, str | os.PathLike):
        return partial(read_photo, source)
    path = Path(source).absolute()
    state = _state(path)
    return lambda: read_photo(path) if state and _state(path) == state else None


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
