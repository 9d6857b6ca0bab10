"""Mask files that are replaced or removed only while they are exactly as lesionkit wrote them."""

import zlib
from pathlib import Path

from lesionkit.files.atomic import WriteError, write_atomically
from lesionkit.photo.masks import mask_note

ABSENT = "absent"


def digest(content: bytes) -> str:
    """Tells a changed file from the same one. A checksum, since a hash would cost as much as decoding."""
    return f"{len(content):x}-{zlib.crc32(content):08x}"


def note_of(path: Path) -> str | None:
    """The note that lesionkit signed this mask with, ABSENT if there is none, or None if it is a person's."""
    try:
        content = path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        return ABSENT
    except OSError:
        return None
    return mask_note(content) if content else ABSENT  # a power cut may leave a file empty


def put_mask(path: Path, png: bytes | None) -> bool:
    """Write the mask, or remove it for None. False if a person's file is there, which then stays."""
    note = note_of(path)
    if note is None:
        return False
    if png is not None:
        write_atomically(path, png)
    elif note != ABSENT:
        remove(path)
    return True


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"{path} cannot be replaced: {error.strerror}. Is it open in a program?") from error
