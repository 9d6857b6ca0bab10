"""Whether the map of evidence points at what the diagnosis rests on.

python benchmarks/evidence.py DATA... [--classifier FILE] [--most N]

For each of the model's validation melanomas, the fifth of the lesion's patches with most evidence is hidden,
and for comparison a fifth drawn at random.
Hidden patches are blurred away, or painted in the lesion's mean colour.
"""

import argparse

import cv2
import numpy as np

from lesionkit import Analyzer
from lesionkit.batch.stream import map_in_order
from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.network import read_outputs
from lesionkit.evaluate.intervals import estimate
from lesionkit.evaluate.text import cell
from lesionkit.photo.read import read_photo
from lesionkit.segment.network import laid_out

DRAWS = 3
FILLS = {
    "mean colour": lambda pixels, lesion: np.broadcast_to(pixels[lesion].mean(axis=0), pixels.shape),
    "blurred": lambda pixels, lesion: cv2.GaussianBlur(pixels, (0, 0), len(pixels) / 16),
}


def falls(analyzer: Analyzer, case) -> list[list[float]] | None:
    """For each fill, how far the malignant probability falls for the top fifth, and for a random one."""
    photo, model = read_photo(case.image), analyzer.classifier.model
    result = analyzer.analyze(photo, kind=case.kind, read_ruler=False)
    if not result.diagnosis:
        return None
    grid, card = result.diagnosis.evidence, model.card.for_kind(result.photo_kind)
    view = photo.view(card.input_size, grid.box)
    lesion = result.outline.mask_in(view)
    inside = np.flatnonzero(
        cv2.resize(lesion.astype(np.float32), grid.values.shape, interpolation=cv2.INTER_AREA) > 0.5
    )
    count, random = max(round(len(inside) / 5), 1), np.random.default_rng(0)
    top = inside[np.argsort(-grid.values.ravel()[inside])[:count]]
    drawn = [random.permutation(inside)[:count] for _ in range(DRAWS)]

    def fall(patches: np.ndarray, fill: np.ndarray) -> float:
        chosen = np.isin(np.arange(grid.values.size), patches).reshape(grid.values.shape)
        hidden = cv2.resize(chosen.view(np.uint8), view.size, interpolation=cv2.INTER_NEAREST_EXACT)
        pixels = laid_out(np.where(hidden[..., None], fill, view.pixels).astype(np.uint8))[0]
        outputs = {name: batch[0] for name, batch in model.outputs(pixels[None]).items()}
        return result.diagnosis.malignant_probability - read_outputs(outputs, card).malignant_probability

    fills = [fill(view.pixels, lesion) for fill in FILLS.values()]
    return [[fall(top, fill), np.mean([fall(patches, fill) for patches in drawn])] for fill in fills]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--most", type=int, default=200)
    parser.add_argument("--classifier")
    arguments = parser.parse_args()
    analyzer = Analyzer(classifier=arguments.classifier)
    cases = [case for data in arguments.data for case in read_dataset(data).cases if case.melanoma]
    validation = analyzer.diagnosis_card.calibrated_on - analyzer.diagnosis_card.trained_on
    cases = list({case.key: case for case in cases if case.key in validation}.values())
    cases = [cases[place] for place in np.random.default_rng(0).permutation(len(cases))[: arguments.most]]
    found = zip(cases, map_in_order(lambda case: falls(analyzer, case), cases), strict=True)
    groups, rows = zip(*((case.group, row) for case, row in found if row), strict=True)
    print(f"{len(rows)} answered melanomas of {len(cases)}. The malignant probability falls by:")
    for name, (top, drawn) in zip(FILLS, np.transpose(rows, (1, 2, 0)), strict=True):
        figures = (cell(estimate(np.mean, groups, values)) for values in (top, drawn, top - 2 * drawn))
        print("{}: top fifth {}, random {}, the first less twice the second {}".format(name, *figures))


if __name__ == "__main__":
    main()
