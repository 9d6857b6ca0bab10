"""A figure or a page ends with a mark of what it shows, so that a later run knows whether it still holds."""

import os
from pathlib import Path


def signature(basis: str) -> bytes:
    return f"<!--{basis}-->".encode()


def is_signed(path: Path, basis: str) -> bool:
    mark = signature(basis)
    try:
        with path.open("rb") as file:
            file.seek(-len(mark), os.SEEK_END)
            return file.read() == mark
    except OSError:
        return False
