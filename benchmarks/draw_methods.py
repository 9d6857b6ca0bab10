"""Draw the pictures of docs/methods.md: each method's stages on the synthetic sample.

python benchmarks/draw_methods.py docs
"""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from lesionkit import Analyzer
from lesionkit.photo.synthetic import synthetic_sample

SHOWN = {
    "yolo-grabcut": ("hair-mask", "detector-box", "grabcut-seeds", "grabcut", "mask"),
    "yolo-fuzzy": ("detector-box", "tree-weights", "fuzzy-map", "second-pass", "mask"),
    "kmeans-svm": ("median-filter", "contrast", "clusters", "mask"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for method, names in SHOWN.items():
        steps = Analyzer(method).steps(synthetic_sample(hair=12)[0])
        stages = {name: steps[name] for name in names}
        figure = Figure((2.4 * len(stages), 2.15), layout="constrained")
        for axes, (title, picture) in zip(figure.subplots(1, len(stages)), stages.items(), strict=True):
            axes.imshow(picture, cmap="gray")
            axes.set(title=title, xticks=[], yticks=[], anchor="N")
        figure.savefig(folder / f"{method}.jpg", dpi=110, pil_kwargs={"quality": 85})


if __name__ == "__main__":
    main()
