"""Exports for researchers' own models: probability maps, crops, embeddings, and the methods' steps."""

import io
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import lesion_crop
from lesionkit.errors import InputError
from lesionkit.files.atomic import atomic_file, sweep, write_atomically
from lesionkit.models.card import Card
from lesionkit.photo.geometry import Box
from lesionkit.photo.read import read_photo
from lesionkit.study.folder import ResultsFolder, source_bytes
from lesionkit.study.records import Stored

type Pictures = dict[str, np.ndarray]
"""By what follows the photo's stem in each file's name."""


def write_probability_maps(folder: ResultsFolder, card: Card | None) -> str:
    def pictures(stored: Stored) -> Pictures:
        grid, size = stored.result.outline_map, stored.result.size
        return {"": grid.over(Box(0, 0, *size), size)} if grid and size else {}

    return _write_pictures(folder, "probability-maps", "an outline by a network", pictures)


def write_crops(folder: ResultsFolder, card: Card | None) -> str:
    def pictures(stored: Stored) -> Pictures:
        outline = stored.result.outline
        return {"": lesion_crop(read_photo(source_bytes(stored)), outline)} if outline else {}

    return _write_pictures(folder, "crops", "an outline", pictures)


def write_steps(folder: ResultsFolder, card: Card | None) -> str:
    return _write_pictures(folder, "steps", "steps", partial(_steps, Analyzer.from_record(folder.record)))


def _steps(analyzer: Analyzer, stored: Stored) -> Pictures:
    aim = {name: stored.options.get(name) for name in ("point", "box")}
    steps = {} if stored.given_mask else analyzer.steps(source_bytes(stored), **aim)
    return {f"/{number}-{name}": picture for number, (name, picture) in enumerate(steps.items(), 1)}


def write_embeddings(folder: ResultsFolder, card: Card | None) -> str:
    found = {stored.image: stored.result.embedding for stored in folder.annotated()}
    rows = {image: row for image, row in found.items() if row is not None}
    path = folder.path / "exports" / "embeddings.npz"
    with atomic_file(path, "wb") as file:
        np.savez(file, image=np.array(list(rows), str), embedding=np.array(list(rows.values()), np.float32))
    lacking = f" Photos for which the model gave none: {len(found) - len(rows):,}."
    return f"Wrote {len(rows):,} embeddings to {path}." + lacking * (len(rows) < len(found))


def _write_pictures(folder: ResultsFolder, name: str, needs: str, make: Callable[[Stored], Pictures]) -> str:
    """Those that an earlier run made from the same result are kept."""
    root, stems, counts, failures = folder.path / "exports" / name, set[str](), list[int](), []
    with folder.store() as store:
        for stored in folder.annotated():
            files = store.note(name, stored.stem, stored.basis)
            if files is None or not all((root / f"{file}.png").is_file() for file in files):
                try:
                    pictures = {stored.stem + ending: picture for ending, picture in make(stored).items()}
                except InputError as error:
                    failures.append(str(error))
                    continue
                for file, picture in pictures.items():
                    Image.fromarray(picture).save(encoded := io.BytesIO(), "png", compress_level=1)
                    write_atomically(root / f"{file}.png", encoded.getvalue())
                store.put_note(name, files := list(pictures), stored.stem, stored.basis)
                store.commit()
            stems.update(files)
            counts.append(len(files))
    sweep(root, ".png", stems, lambda _: True)
    lacking = f" Photos without {needs}: {counts.count(0):,}." if 0 in counts else ""
    failed = f" It failed for {len(failures):,}, first {failures[0]}" if failures else ""
    return f"Wrote {len(stems):,} pictures to {root}.{lacking}{failed}"
