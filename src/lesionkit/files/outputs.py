"""Keep lesionkit's outputs and the user's own files apart in one folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from lesionkit.files.atomic import WriteError, write_atomically

OUTPUT_LIST = ".lesionkit-outputs"  # names, one a line, of what lesionkit wrote in the folder that holds it


def listed_outputs(folder: Path) -> set[str]:
    try:
        return set((folder / OUTPUT_LIST).read_text(encoding="utf-8", errors="replace").splitlines())
    except OSError:
        return set()


def claim_outputs(folder: Path, names: Iterable[str]) -> None:
    """Reserve these files or subfolders of `folder`, unless one of them is already the user's.

    What is reserved may be written again by a later run, and is never searched for photos.
    """
    listed = listed_outputs(folder)
    new = set(names) - listed
    for path in sorted(folder / name for name in new):
        if any(path.iterdir()) if path.is_dir() else os.path.lexists(path):
            raise WriteError(
                f"{path} exists and lesionkit did not write it. Move it, or choose another folder."
            )
    if new:
        write_atomically(folder / OUTPUT_LIST, "".join(f"{name}\n" for name in sorted(listed | new)))
