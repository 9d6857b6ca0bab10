"""Search folders for photos, and pass over what only lies beside them."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.files.outputs import OUTPUT_LIST, listed_outputs
from lesionkit.photo.decode import format_of
from lesionkit.photo.masks import has_mask_name, looks_like_mask

_RAW_SUFFIXES = frozenset({".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".rw2", ".raf", ".pef"})
_DICOM_SUFFIXES = frozenset({".dcm", ".dicom"})
PHOTO_SUFFIXES = (
    _RAW_SUFFIXES
    | _DICOM_SUFFIXES
    | {
        *(".png", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".heic", ".heif", ".hif", ".avif"),
        *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
    }
)
# The classes of a DICOMDIR, a waveform, a presentation state, a segmentation, a report and a document.
_DICOM_WITHOUT_PHOTO = re.compile(
    rb"(?s)\x02\0\x02\0UI..1\.2\.840\.10008\.(1\.3\.10|5\.1\.4\.1\.1\.(9|11|66|88|104)\b)"
)
_SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_MASK_FOLDER = re.compile(
    r"mask|segmentation|ground.?truth|label|annotation|outline|_roi$|^gt$", re.IGNORECASE
)


def find_photos(folder: Path) -> list[Path]:
    return [path for path, kind in walk(folder) if kind == "photo"]


def walk(folder: Path, exclude: Collection[Path] = ()) -> Iterator[tuple[Path, str]]:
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
        among_masks = any(map(_MASK_FOLDER.search, current.parts[max(len(folder.parts) - 1, 0) :]))
        folders = list[Path]()
        for name, is_folder, is_link in entries:
            path = current / name
            if name in outputs or name == OUTPUT_LIST:
                yield from _among_outputs(path, exclude) if is_folder and not name.startswith(".") else ()
                continue
            if name.startswith(".") or name in _SYSTEM_FOLDERS:
                yield path, "hidden file"
            elif is_folder:
                (links if is_link else folders).append(path)
            else:
                yield path, _kind(path, stems[path.stem] > 1, among_masks)
        pending += reversed(folders)


def _among_outputs(folder: Path, exclude: Collection[Path]) -> Iterator[tuple[Path, str]]:
    """The user's own photos in a folder such as `exports`. Every picture that lesionkit writes is a PNG."""
    for parent, _, names in () if folder.resolve() in map(Path.resolve, exclude) else folder.walk():
        for path in (parent / name for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in PHOTO_SUFFIXES and _kind(path, False, False) == "photo":
                yield path, "output folder's PNG file" if path.suffix == ".png" else "photo"


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _kind(path: Path, has_namesake: bool, among_masks: bool) -> str:
    suffix, stem = path.suffix.lower(), path.stem.lower()
    # Archives export DICOM with no extension, or named by a dotted number.
    if not suffix or suffix[1:].isdigit() or suffix in _DICOM_SUFFIXES:
        head = _head(path)
        if format_of(head) == "DICOM" and (path.name == "DICOMDIR" or _DICOM_WITHOUT_PHOTO.search(head)):
            return "non-photo DICOM file"
        is_photo = suffix in _DICOM_SUFFIXES or format_of(head) in ("DICOM", "JPEG", "PNG", "HEIF")
        return "photo" if is_photo else "other file"
    if suffix in _RAW_SUFFIXES:  # Alone it is a photo that cannot be read, and must be named.
        return "raw twin" if has_namesake else "photo"
    if suffix not in PHOTO_SUFFIXES or stem.endswith("_superpixels") or re.match(r"isic_.*_attribute_", stem):
        return "other file"
    if stem.endswith("_segmentation"):
        return "mask"
    # The name alone does not settle the rest: "back_lesion.jpg" is a photo, and "x.png" may be either.
    in_doubt = has_mask_name(path) or has_namesake or among_masks
    return "mask" if in_doubt and looks_like_mask(path) else "photo"


def _head(path: Path) -> bytes:
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(512)
    except OSError:
        return b""
