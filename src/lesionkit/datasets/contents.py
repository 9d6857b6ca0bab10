"""What a data set's folder holds: photos, masks and other files, each by its relative path."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from lesionkit.datasets.names import Problem, listed
from lesionkit.datasets.public import ANNOTATION
from lesionkit.photo.decode import PhotoError
from lesionkit.photo.find import walk
from lesionkit.photo.masks import is_own_mask, looks_like_mask, read_mask
from lesionkit.photo.pairing import pair_masks

_INVERTED = "Predicted masks are scored as they are, and the first look black on white"


@dataclass(frozen=True)
class Contents:
    photos: dict[str, Path] = field(default_factory=dict)
    masks: list[Path] = field(default_factory=list)
    others: dict[str, Path] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)


def sort_files(root: Path) -> Contents:
    found, depth = Contents(), len(root.parts)
    for path, kind in sorted(walk(root), key=lambda item: item[0].parts):
        name = "/".join(path.parts[depth:])
        if kind == "unreadable folder":
            found.unreadable.append(name)
        elif kind not in ("photo", "mask") or ANNOTATION.fullmatch(path.stem):
            found.others.update({name: path} if kind != "hidden file" else {})
        elif kind == "mask":
            found.masks.append(path)
        else:
            found.photos[name] = path
    # A folder of any name holds masks if its pictures are named as others are, and look like masks.
    stems = Counter(path.stem for path in found.photos.values())
    namesakes = defaultdict(list)
    for name, path in found.photos.items():
        if stems[path.stem] > 1:
            namesakes[name.rpartition("/")[0]].append(name)
    for names in namesakes.values():
        if looks_like_mask(found.photos[names[0]]):
            found.masks.extend(found.photos.pop(n) for n in names if looks_like_mask(found.photos[n]))
    return found


def masks_for(
    photos: dict[str, Path], folder: Path, masks: Iterable[Path] | None = None, *, own: bool = True
) -> tuple[dict[str, Path], list[Problem]]:
    """Each photo's mask under `folder`, and what could not be paired. `own` is for predictions."""
    ours = [] if own else [mask for mask in masks or () if is_own_mask(mask)]
    pairing = pair_masks(photos, folder, masks and sorted(set(masks).difference(ours)))
    paired, ambiguous = dict(pairing.masks), []
    for name, fitting in pairing.ambiguous.items():
        exact = [mask for mask in fitting if mask.suffix.lower() not in (".jpg", ".jpeg")]
        if len(exact) == 1:  # The others are its lossy copies.
            paired[name] = exact[0]
        else:
            ambiguous.append(name)

    def names(paths: Iterable[Path]) -> list[str]:
        return [path.relative_to(folder).as_posix() for path in paths]

    return paired, [
        *listed(names(ours), "Masks that are lesionkit's own, and so are not taken for the truth"),
        *listed(names(_black_on_white(paired.values()) if own else ()), _INVERTED),
        *listed(names(pairing.orphans), "Masks without a photo of their own"),
        *listed(ambiguous, "Photos with several masks, of which none is used"),
    ]


def _black_on_white(masks: Iterable[Path]) -> list[Path]:
    """The first few, if they all are. One alone may be a model's mistake."""
    first = list(islice(masks, 5))
    try:
        return first if all((read_mask(path) != read_mask(path, as_is=True)).any() for path in first) else []
    except PhotoError:
        return []
