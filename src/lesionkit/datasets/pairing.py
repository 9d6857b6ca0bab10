"""Masks to their photos, by id and never by order."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from lesionkit.datasets.names import Name, Problem, listed
from lesionkit.photo.masks import mask_id


@dataclass(frozen=True)
class Pairing:
    masks: dict[str, str]
    orphans: list[str]
    ambiguous: list[str]

    @property
    def problems(self) -> list[Problem]:
        return listed(self.orphans, "Masks without a photo") + listed(
            self.ambiguous, "Masks left out because they fit several photos, or share a photo"
        )


def pair_masks(photos: Iterable[str], masks: Iterable[str]) -> Pairing:
    """Pair relative paths. Where ids repeat, folders decide: `masks/a/1.png` goes with `images/a/1.jpg`."""
    by_stem = defaultdict(list)
    photo_folders: set[str] = set()
    for photo in photos:
        name = Name.parse(photo)
        by_stem[name.stem].append((photo, name))
        photo_folders.update(name.folders)
    offers = defaultdict(list)
    orphans, ambiguous = [], []
    for mask in masks:
        path = PurePosixPath(mask)
        wanted = Name.parse(f"{path.parent}/{mask_id(path)}")
        folders = photo_folders.intersection(wanted.folders)
        fits = {
            photo: -len(set(name.folders) - folders)
            for photo, name in by_stem[wanted.stem]
            if folders <= set(name.folders) and wanted.suffix in ("", name.suffix)
        }
        best = [photo for photo, fit in fits.items() if fit == max(fits.values())]
        if not best:
            orphans.append(mask)
        elif len(best) > 1 or (len(fits) > 1 and not folders and fits[best[0]] < 0):
            ambiguous.append(mask)
        else:
            lossless = path.suffix.lower() not in (".jpg", ".jpeg")
            offers[best[0]].append(((len(folders), bool(wanted.suffix), lossless), mask))
    paired = {}
    for photo, offered in offers.items():
        closest = [mask for rank, mask in offered if rank == max(offered)[0]]
        if len(closest) == 1:
            paired[photo] = closest[0]
        else:
            ambiguous += closest
    return Pairing(paired, orphans, ambiguous)
