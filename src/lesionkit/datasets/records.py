"""Truth that is in no table, made into one: JSON files beside photos, COCO's classes, folders' names."""

import json
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from lesionkit.datasets.grids import read_bytes
from lesionkit.datasets.hints import Hints
from lesionkit.datasets.names import Name, Problem, listed
from lesionkit.datasets.row import Statement
from lesionkit.datasets.sheets import Sheet
from lesionkit.datasets.splits import split_named_in
from lesionkit.datasets.vocabulary import Label, label_named, spelling
from lesionkit.errors import InputError

_LONGEST_VALUE = 300
# The ISIC Archive's free notes and file details, whose keys repeat those that matter.
_SKIPPED = {"unstructured", "private", "files", "dataset", "creator", "notes"}


def load_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON.") from error


def _values(item: dict[str, Any], depth: int = 4) -> Iterator[tuple[str, str]]:
    for key, value in item.items():
        if isinstance(value, dict):
            yield from _values(value, depth - 1) if depth and key not in _SKIPPED else ()
        elif (
            not isinstance(value, list) and len(text := "" if value is None else str(value)) < _LONGEST_VALUE
        ):
            yield key, text.strip()


def sidecar_sheet(files: Mapping[str, Path], problems: list[Problem]) -> Sheet:
    """A row for each JSON file, by the name of its photo, with its nested values as columns."""
    records, unreadable, drawn = [], [], []
    for name, path in files.items():
        try:
            content = load_json(path)
        except InputError:
            content = None
        if isinstance(content, dict):
            records.append({"image": name} | dict(_values(content)) | {"image": name})
            drawn += [path.name] * ("shapes" in content)
        else:
            unreadable.append(path.name)
    problems += listed(unreadable, "JSON files that cannot be read")
    problems += listed(drawn, "LabelMe files, whose outlines are not read; export PNG masks")
    return Sheet.of("the JSON files beside the photos", records)


def coco_sheet(path: Path) -> Sheet | None:
    """A row for each class that a COCO file gives a photo. None for any other JSON."""
    try:
        content = load_json(path)
        photos = {image["id"]: str(image["file_name"]) for image in content["images"]}
        classes = {category["id"]: str(category["name"]) for category in content["categories"]}
        pairs = dict.fromkeys(
            (photos[a["image_id"]], classes[a["category_id"]]) for a in content["annotations"]
        )
    except InputError, KeyError, TypeError:
        return None
    return Sheet.of(path.name, ({"image": image, "class": name} for image, name in pairs))


def folder_statements(names: Collection[str], hints: Hints) -> dict[str, tuple[Statement, ...]]:
    """What each photo's folders say, if they are a folder for each diagnosis.

    They are if known words name at least half of the folders at one depth, so that a patient with the
    initials AK among many is no diagnosis. The others at that depth are then unknown words.
    """
    own_words = hints.labels
    folders = {tuple(name.split("/")[:-1]) for name in names}
    levels = {(depth, part) for folder in folders for depth, part in enumerate(folder)}
    labels = {part: own_words.get(spelling(part)) or _folder_label(part) for _, part in levels}
    sizes = Counter(depth for depth, _ in levels)
    known = Counter(depth for depth, part in levels if labels[part] not in (None, Label()))
    # Two letters may be initials, and count only beside a longer word or another diagnosis.
    sure = {
        depth
        for depth, part in levels
        if labels[part] and (len(part) > 2 or known[depth] == sizes[depth] > 1)
    }
    sure |= {depth for depth, part in levels if spelling(part) in own_words}
    depths = [depth for depth in sorted(sure) if 2 * known[depth] >= sizes[depth]]
    said = {
        "/".join(folder): tuple(
            Statement("folder", folder[d], labels[folder[d]]) for d in depths if d < len(folder)
        )
        for folder in folders
    }
    return {name: own for name in names if (own := said[posixpath.dirname(name)])}


def _folder_label(name: str) -> Label | None:
    """Also of `train_melanoma`."""
    words = name.replace("-", " ").replace("_", " ").split()
    return label_named(" ".join(word for word in words if not split_named_in(word)))


def photo_of_each(files: Collection[str], photos: Collection[str]) -> dict[str, str]:
    """For files named after a photo, by that photo: the one beside them, else the only one of that stem."""
    beside = {posixpath.splitext(name)[0]: name for name in photos} | {name: name for name in photos}
    stems = Counter(Name.parse(name).stem for name in photos)
    anywhere = {stem: name for name in photos if stems[stem := Name.parse(name).stem] == 1}
    found = {
        file: beside.get(stem := file.removesuffix(".json")) or anywhere.get(Name.parse(stem).stem)
        for file in files
    }
    return {photo: file for file, photo in found.items() if photo}
