"""Write a file whole or not at all."""

import os
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from lesionkit.errors import InputError


class WriteError(InputError):
    """An output that cannot be written, as on a full disk."""


@contextmanager
def atomic_file(path: Path, mode: str = "w", *, durable: bool = False) -> Iterator[IO[Any]]:
    """An open file ("w" for UTF-8, or "wb") that becomes `path` when the block ends well.

    `durable` waits for the disk, for work that no later run could make again.
    """
    # The name is fixed, so that the run which follows a killed one takes over what that left.
    partial = path.with_name(f".{zlib.crc32(os.fsencode(path.name)):08x}.partial")
    text: dict[str, Any] = (
        {} if "b" in mode else {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open(mode, **text) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, FileExistsError | NotADirectoryError):
            raise WriteError(f"{path.parent} cannot be a folder: a file is in its way.") from error
        if isinstance(error, OSError):
            held = " Is it open in a program?" * (
                isinstance(error, PermissionError) and os.path.lexists(path)
            )
            raise WriteError(f"{path} cannot be written: {error.strerror or error}.{held}") from error
        raise


def write_atomically(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    with atomic_file(path, "wb" if isinstance(content, bytes) else "w", durable=durable) as file:
        file.write(content)


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise WriteError(f"{path} cannot be replaced: {error.strerror}. Is it open in a program?") from error


def sweep(folder: Path, suffix: str, stems: Container[str], is_ours: Callable[[Path], bool]) -> None:
    """Remove our files named `<stem><suffix>` below `folder`, but for those of `stems`."""
    for parent, _, names in folder.walk():
        prefix = "" if parent == folder else f"{parent.relative_to(folder).as_posix()}/"
        for name in names:
            unwanted = name.endswith(suffix) and prefix + name.removesuffix(suffix) not in stems
            if unwanted and is_ours(parent / name):
                remove(parent / name)
