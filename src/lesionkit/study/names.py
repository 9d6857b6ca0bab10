"""A name of its own for each photo's outputs, on any file system."""

import zlib
from collections import Counter
from collections.abc import Sequence
from posixpath import splitext

from lesionkit.photo.pairing import folded

_LONGEST_BYTES = 230  # file systems allow 255, and a suffix is still to come


def output_stems(images: Sequence[str]) -> list[str]:
    """Each name without its extension, unless another photo would then have the same."""
    stems = [_stem(image) for image in images]
    for rename in (lambda image: image, _marked):
        counts = Counter(map(folded, stems))
        stems = [rename(i) if counts[folded(s)] > 1 else s for i, s in zip(images, stems, strict=True)]
    return [fitting(stem) for stem in stems]


def fitting(name: str) -> str:
    """The name, shortened if a file cannot have it."""
    folders, slash, last = name.rpartition("/")
    if len(last.encode()) <= _LONGEST_BYTES:
        return name
    return _marked(name, folders + slash + last.encode()[: _LONGEST_BYTES - 9].decode(errors="ignore"))


def _stem(image: str) -> str:
    stem, extension = splitext(image)
    return image if extension[1:].isdigit() else stem


def _marked(name: str, start: str | None = None) -> str:
    return f"{start or name}~{zlib.crc32(name.encode()):08x}"
