"""Search folders for photos, and pass over what only lies beside them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.photo.decode import format_of
from lesionkit.photo.masks import has_mask_name

PHOTO_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .mpo .png .bmp .tif .tiff .webp .heic .heif .avif .gif .dcm .dicom".split()  # noqa: SIM905
)
OUTPUT_MARKER = ".lesionkit"  # a folder that holds this was written by lesionkit
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


@dataclass(frozen=True)
class Found:
    """Paths are sorted. `passed_over` counts everything but the photos, by kind."""

    photos: list[Path] = field(default_factory=list)
    masks: list[Path] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)


def find_photos(folder: Path, exclude: Iterable[Path] = ()) -> Found:
    """Everything under `folder`, but for the folders in `exclude` and those that lesionkit wrote."""
    found = Found()
    for path, kind in walk(folder, exclude):
        if kind == "photos":
            found.photos.append(path)
            continue
        found.passed_over[kind] += 1
        if kind == "masks":
            found.masks.append(path)
    return found


def walk(folder: Path, exclude: Iterable[Path] = ()) -> Iterator[tuple[Path, str]]:
    """Each file with its kind. Links to folders are followed, but no folder is searched twice."""
    seen = {path.resolve() for path in exclude} - {folder.resolve()}
    pending, links = [folder], list[Path]()
    while pending or links:
        current = pending.pop() if pending else links.pop(0)  # links last, so a folder keeps its real name
        if (real := current.resolve()) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(current) as listing:
                entries = sorted((entry.name, _is_folder(entry), entry.is_symlink()) for entry in listing)
        except OSError as error:
            if current == folder:
                raise InputError(f"{folder} cannot be searched: {error.strerror}.") from error
            yield current, "folders that cannot be opened"
            continue
        if current != folder and _holds_only_results(current):
            yield current, "folders of results"
            continue
        folders = []
        for name, is_folder, is_link in entries:
            path = current / name
            if name.startswith(".") or name in _SYSTEM_FOLDERS:
                if name != OUTPUT_MARKER:
                    yield path, "hidden files"
            elif is_folder:
                (links if is_link else folders).append(path)
            else:
                yield path, _kind(path)
        pending += reversed(folders)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _holds_only_results(folder: Path) -> bool:
    return (folder / OUTPUT_MARKER / "exclusive").exists()


def _kind(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in PHOTO_SUFFIXES:
        # Archives export DICOM with no extension, or named by a dotted number.
        unnamed = not suffix or suffix[1:].isdigit()
        return "photos" if unnamed and _looks_like_picture(path) else "other files"
    if path.stem.lower().endswith("_superpixels"):
        return "other files"
    return "masks" if has_mask_name(path) else "photos"


def _looks_like_picture(path: Path) -> bool:
    try:
        if path.name == "DICOMDIR" or not path.is_file():
            return False
        with path.open("rb") as file:
            return format_of(file.read(132)) in ("DICOM", "JPEG", "PNG", "HEIF")
    except OSError:
        return False
