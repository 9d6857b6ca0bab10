"""Pair masks with photos by name, never by order."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from lesionkit.photo.find import walk
from lesionkit.photo.masks import has_mask_name, looks_like_mask, mask_id


@dataclass(frozen=True)
class Pairing:
    """By the photo's name. A photo that several masks fit equally well is in `ambiguous` alone."""

    masks: dict[str, Path]
    ambiguous: dict[str, list[Path]]
    orphans: list[Path]


def folded(name: str) -> str:
    """The same for names that Windows or macOS takes for one."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def pair_masks(photos: dict[str, Path], folder: Path) -> Pairing:
    """The mask under `folder` for each photo, given by its relative name with forward slashes.

    A mask fits by the photo's stem or whole name. Of those that fit, it goes to the photo with which it
    shares the most folders, and only if no other photo shares as many.
    """
    by_id = defaultdict(list)
    for name in photos:
        path = PurePosixPath(folded(name))
        for key in {path.stem, path.name}:
            by_id[key].append(name)
    known_folders = {folder for name in photos for folder in folded(name).split("/")[:-1]}
    own = {path.resolve() for path in photos.values()}
    offers, orphans = defaultdict(list), []
    for mask, kind in walk(folder):
        if kind not in ("photo", "mask") or mask.suffix.lower() == ".dcm" or mask.resolve() in own:
            continue
        names = by_id.get(folded(mask_id(mask))) or by_id.get(folded(mask.stem), [])
        if kind == "photo" and not (has_mask_name(mask) or looks_like_mask(mask)):
            continue
        folders = PurePosixPath(folded(mask.relative_to(folder).as_posix())).parent.parts
        places = {name: PurePosixPath(folded(name)).parent.parts for name in names}
        # masks/b/1.png is not for a/1.jpg while there are photos in b, even if b/1.jpg is missing.
        needed = known_folders.intersection(folders)
        fits = {name: _fit(place, folders) for name, place in places.items() if needed <= set(place)}
        best = [name for name, fit in fits.items() if fit == max(fits.values())]
        if len(best) == 1:
            offers[best[0]].append((fits[best[0]], mask))
        else:
            orphans.append(mask)
    pairing = Pairing({}, {}, orphans)
    for name, offered in offers.items():
        top = max(offered)[0]
        chosen = [mask for fit, mask in offered if fit == top]
        orphans += [mask for fit, mask in offered if fit != top]
        if len(chosen) == 1:
            pairing.masks[name] = chosen[0]
        else:
            pairing.ambiguous[name] = chosen
    return pairing


def _fit(photo_folders: tuple[str, ...], mask_folders: tuple[str, ...]) -> tuple[bool, int]:
    return photo_folders == mask_folders, len(set(photo_folders) & set(mask_folders))
