"""Pair masks with photos by name, never by order."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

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


def pair_masks(photos: dict[str, Path], folder: Path, masks: Iterable[Path] | None = None) -> Pairing:
    """The mask under `folder` for each photo, given by its relative name with forward slashes.

    A mask fits by the photo's stem or whole name. Of several photos that fit, it goes to the one in the same
    folders, or else to the only one that lies in all those of its folders which hold photos.
    """
    places = {name: tuple(folded(name).split("/")[:-1]) for name in photos}
    # By a stem or name alone, with all its folders, and with each one of them.
    index: dict[tuple[str, object], list[str]] = defaultdict(list)
    for name, place in places.items():
        whole = folded(posixpath.basename(name))
        for key in {whole, posixpath.splitext(whole)[0]}:
            for where in {None, place, *place}:
                index[key, where].append(name)
    known_folders = {part for place in places.values() for part in place}

    @cache
    def within(key: str, needed: frozenset[str]) -> list[str]:
        # masks/b/1.png is not for a/1.jpg while there are photos in b, even if b/1.jpg is missing.
        fewest = min((index.get((key, where), []) for where in (None, *needed)), key=len)
        return [name for name in fewest if needed.issubset(places[name])]

    offers, pairing = defaultdict(list), Pairing({}, {}, [])
    for mask in _masks_under(folder, photos, pairing.orphans) if masks is None else masks:
        folders = tuple(map(folded, mask.parts[len(folder.parts) : -1]))
        key = next((key for key in map(folded, (mask_id(mask), mask.stem)) if (key, None) in index), "")
        needed = frozenset(known_folders.intersection(folders))
        names = (same := index.get((key, folders))) or within(key, needed)
        if len(names) == 1:
            offers[names[0]].append(((bool(same), len(needed)), mask))
        else:
            pairing.orphans.append(mask)
    for name, offered in offers.items():
        top = max(offered)[0]
        chosen = [mask for fit, mask in offered if fit == top]
        pairing.orphans.extend(mask for fit, mask in offered if fit != top)
        if len(chosen) == 1:
            pairing.masks[name] = chosen[0]
        else:
            pairing.ambiguous[name] = chosen
    return pairing


def _masks_under(folder: Path, photos: dict[str, Path], refused: list[Path]) -> Iterator[Path]:
    """Pictures that are neither masks nor among the photos go to `refused`."""
    own = {path.resolve() for path in photos.values()}
    for path, kind in walk(folder):
        if kind in ("photo", "mask") and path.suffix.lower() != ".dcm" and path.resolve() not in own:
            if kind == "mask" or has_mask_name(path) or looks_like_mask(path):
                yield path
            else:
                refused.append(path)
