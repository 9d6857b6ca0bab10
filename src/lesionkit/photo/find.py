"""Search folders for photos, and pass over what only lies beside them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.files.outputs import OUTPUT_LIST, listed_outputs
from lesionkit.photo.decode import format_of
from lesionkit.photo.masks import has_mask_name, looks_like_mask

_LOSSLESS_SUFFIXES = frozenset({".png", ".bmp", ".tif", ".tiff", ".gif"})
_JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"})
PHOTO_SUFFIXES = _LOSSLESS_SUFFIXES | _JPEG_SUFFIXES | {".webp", ".heic", ".heif", ".avif", ".dcm", ".dicom"}
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_MASK_FOLDER = re.compile(r"mask|segmentation|ground.?truth|label|annotation|_roi$", re.IGNORECASE)


def find_photos(folder: Path) -> list[Path]:
    return [path for path, kind in walk(folder) if kind == "photo"]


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
            yield current, "unreadable folder"
            continue
        outputs = listed_outputs(current)
        split = (name.rpartition(".") for name, _, _ in entries)
        stems = Counter(stem for stem, dot, suffix in split if dot + suffix.lower() in PHOTO_SUFFIXES)
        among_masks = _MASK_FOLDER.search(current.name) is not None
        folders = list[Path]()
        for name, is_folder, is_link in entries:
            path = current / name
            if name in outputs or name == OUTPUT_LIST:
                continue
            if name.startswith(".") or name in _SYSTEM_FOLDERS:
                yield path, "hidden file"
            elif is_folder:
                (links if is_link else folders).append(path)
            else:
                yield path, _kind(path, among_masks or stems[path.stem] > 1)
        pending += reversed(folders)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _kind(path: Path, could_be_mask: bool) -> str:
    suffix, stem = path.suffix.lower(), path.stem.lower()
    if suffix not in PHOTO_SUFFIXES:
        # Archives export DICOM with no extension, or named by a dotted number.
        unnamed = not suffix or suffix[1:].isdigit()
        return "photo" if unnamed and _starts_like_photo(path) else "other file"
    if stem.endswith("_superpixels") or ("_attribute_" in stem and stem.startswith("isic_")):
        return "other file"
    if stem.endswith("_segmentation"):
        return "mask"
    # The name alone does not settle the rest: "back_lesion.jpg" is a photo, and "x.png" may be either.
    in_doubt = has_mask_name(path) or (could_be_mask and suffix in _LOSSLESS_SUFFIXES)
    return "mask" if in_doubt and looks_like_mask(path) else "photo"


def _starts_like_photo(path: Path) -> bool:
    try:
        if path.name == "DICOMDIR" or not path.is_file():
            return False
        with path.open("rb") as file:
            return format_of(file.read(132)) in ("DICOM", "JPEG", "PNG", "HEIF")
    except OSError:
        return False
