"""Files and folders to a list of photos, each with a name of its own."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.photo.find import walk

type Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Listing:
    """Absolute paths by name, in order. They are strings, because 50,000 `Path`s take 30 MB."""

    paths: dict[str, str]
    passed_over: Counter[str]
    unreadable_folders: list[str]


def list_photos(inputs: Inputs, exclude: Sequence[Path] = ()) -> Listing:
    """A name is the path within its input folder, after as many parent folders as tell inputs apart."""
    given = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(path) for path in inputs]
    listing = Listing({}, Counter(), [])
    groups: list[tuple[Path, list[str]]] = []
    seen = set()
    for path in given:
        if not os.path.lexists(path):
            raise InputError(f"{path} does not exist.")
        is_folder = path.is_dir()
        root = (path if is_folder else path.parent).resolve()
        found = []
        for file, kind in walk(root, exclude) if is_folder else [(root / path.name, "photo")]:
            if kind == "unreadable folder":
                listing.unreadable_folders.append(str(file))
            elif kind != "photo":
                listing.passed_over[kind] += 1
            elif (text := str(file)) not in seen:
                seen.add(text)
                found.append(text)
        groups.append((root, found))
    if not seen:
        raise InputError(f"There are no photos in {', '.join(map(str, given)) or 'the inputs'}.")
    depths = [0] * len(groups)
    while True:
        names = [_names(root, files, depth) for (root, files), depth in zip(groups, depths, strict=True)]
        counts = Counter(name for group in names for name in group)
        clashing = [
            index
            for index, group in enumerate(names)
            if depths[index] < len(groups[index][0].parts) and any(counts[name] > 1 for name in group)
        ]
        if not clashing:
            break
        for index in clashing:
            depths[index] += 1
    for group, (_, files) in zip(names, groups, strict=True):
        listing.paths.update(zip(group, files, strict=True))
    return listing


def _names(root: Path, files: list[str], depth: int) -> list[str]:
    parents = [part.strip("\\/:") for part in root.parts[len(root.parts) - depth :]]
    prefix = "".join(f"{part}/" for part in parents if part)
    start = len(str(root).rstrip(os.sep)) + 1
    return [printable_name(prefix + file[start:].replace(os.sep, "/")) for file in files]


def printable_name(name: str) -> str:
    """Bytes that are not UTF-8 are spelled out, so that every name can be printed and stored."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
