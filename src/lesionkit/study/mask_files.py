"""Mask files. One that a person edited is a decision, and is replaced only once corrections/ has it too."""

from dataclasses import replace
from pathlib import Path

from lesionkit.errors import InputError
from lesionkit.files.atomic import remove, write_atomically
from lesionkit.files.hashes import digest, key_of
from lesionkit.photo.decode import PhotoError, file_bytes
from lesionkit.photo.geometry import Size
from lesionkit.photo.masks import mask_note, mask_png, read_mask
from lesionkit.photo.outline import Outline
from lesionkit.study.decisions import FOLDER, Decision
from lesionkit.study.records import Stored, mask_of

ABSENT = "absent"


class UnfitMaskError(InputError):
    """A person's file in masks/ that is no mask of its photo."""


def note_of(path: Path) -> str | None:
    """The note that lesionkit signed this mask with, ABSENT if there is none, or None if it is a person's."""
    try:
        content = path.read_bytes()
    except FileNotFoundError, NotADirectoryError:
        return ABSENT
    except OSError:
        return None
    return mask_note(content) if content else ABSENT  # a power cut may leave a file empty


def put_mask(path: Path, png: bytes | None) -> None:
    """Write the mask, or remove it for None."""
    if png is None:
        remove(path)
    else:
        write_atomically(path, png)


def may_replace(folder: Path, path: Path) -> bool:
    return note_of(path) is not None or _kept_path(folder, path).exists()


def shows(path: Path, basis: str | None, decision: Decision) -> bool:
    """Whether the file is the mask of the result with this basis. For None, whether there is no file."""
    if (note := note_of(path)) is None:
        return bool(basis and decision.origin) and digest(file_bytes(path)) == decision.origin
    return note == (basis or ABSENT)


def show_mask(stored: Stored, decision: Decision, png: bytes | None = None) -> bool:
    """Make masks/ show the stored result. False if an edit that is not yet a decision is in the way."""
    path = stored.folder / mask_of(stored.stem)
    if shows(path, stored.basis if stored.mask else None, decision):
        return True
    if not may_replace(stored.folder, path):
        return False
    if stored.mask and stored.result.size:
        png = png or mask_png(stored.result.outline, stored.result.size, stored.basis)
    put_mask(path, png)
    return True


def new_edit(stored: Stored, now: Decision) -> Decision | None:
    """What a person has decided by editing this photo's mask. Once that is stored, call `keep_edit`."""
    path = stored.folder / mask_of(stored.stem)
    if not stored.original.size or may_replace(stored.folder, path):
        return None
    try:
        edit = read_edit(path, now, stored.original.size)
    except PhotoError as error:
        kept = keep_edit(stored.folder, path)
        remove(path)
        raise UnfitMaskError(f"{path} is no mask of its photo, and is now {kept}. {error}") from error
    if edit.origin != now.origin:
        return edit
    keep_edit(stored.folder, path)
    return None


def read_edit(path: Path, now: Decision, size: Size) -> Decision:
    content = file_bytes(path)
    outline = Outline.from_mask(read_mask(content, size, as_is=True))
    return replace(
        now, action="edit", verdict="corrected", size=size, outline=outline, origin=digest(content)
    )


def keep_edit(folder: Path, path: Path) -> Path:
    write_atomically(kept := _kept_path(folder, path), file_bytes(path), durable=True)
    return kept


def _kept_path(folder: Path, path: Path) -> Path:
    """By the file's times, so that the same picture put there again is a new edit."""
    status = path.stat()
    key = key_of(path.relative_to(folder).as_posix(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return folder / FOLDER / f"{key}.edited.png"
