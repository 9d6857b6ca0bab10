"""The card of a model from elsewhere, from what its user knows of it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from lesionkit.datasets.read import read_dataset
from lesionkit.diagnose.diagnosis import DIAGNOSES
from lesionkit.diagnose.isic import SEVEN
from lesionkit.errors import InputError
from lesionkit.models.card import Card
from lesionkit.models.foreign import Foreign, adopt, input_size
from lesionkit.models.model import Model

SCALINGS = {
    "imagenet": "0.485,0.456,0.406,0.229,0.224,0.225",
    "unit": "0,0,0,1,1,1",
    "signed": "0.5,0.5,0.5,0.5,0.5,0.5",
    "bytes": "0,0,0" + f",{1 / 255}" * 3,
}


def give_card(
    model: str | Path,
    output: str | Path,
    classes: Sequence[str],
    *,
    gives: Literal["logits", "probabilities"],
    pixels: str,
    size: tuple[int, int] | None = None,
    bgr: bool = False,
    crop: bool = False,
    trained_on: Sequence[str | Path] = (),
    licence: str = "not stated",
) -> Model:
    """The arguments are those of `lesionkit card`. Only `calibrate` gives the model an operating point."""
    model, output = Path(model), Path(output)
    check_new_model(output)
    if not (size := size or input_size(model)):
        raise InputError(f"{model} takes pictures of any size. Give the one it was trained at with --size.")
    names, known = _classes([name.strip().lower() for name in classes])
    mean, std = _scaling(pixels)
    cases = [case for data in trained_on for case in read_dataset(data).cases]
    card = Card(
        model.stem,
        "diagnosis" if known else "outline",
        size,
        {"mean": mean, "std": std},
        known,
        calibration={"foreign": True} if known else {},
        population="the data of its makers",
        settings={"whole_photo": not crop} if known else {},
        licence=licence,
        trained_on=frozenset(case.key for case in cases if case.split in ("train", None)),
    )
    return adopt(model, Foreign(names, gives, mean, std, bgr), card, output)


def check_new_model(output: Path) -> None:
    if output.suffix != ".onnx" or output.is_dir():
        raise InputError(f"The output is one model file, such as clinic.onnx, not {output}.")
    if output.exists():
        raise InputError(f"{output} exists. Remove it, or choose another name.")


def _classes(names: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """What each output counts as, and the card's classes, which an outline model lacks."""
    if "lesion" in names:
        return names, ()
    if unknown := set(names) - {*DIAGNOSES, "other"}:
        raise InputError(
            f"Unknown classes: {', '.join(sorted(unknown))}. "
            f"A classifier's are {', '.join(DIAGNOSES)} and other; one of an outline model's is lesion."
        )
    if "mel" not in names or (len(names) > 1 and set(names) == {"mel"}):
        raise InputError("A classifier must tell mel from other classes.")
    if set(names) - {"scc"} == set(SEVEN):
        return names, tuple(name for name in DIAGNOSES if name in names)
    return [name if name == "mel" else "other" for name in names], ("mel", "other")


def _scaling(text: str) -> tuple[list[float], list[float]]:
    try:
        numbers = [float(part) for part in SCALINGS.get(text.lower(), text).split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != 6 or not all(map(math.isfinite, numbers)) or min(numbers[3:]) <= 0:
        raise InputError(
            f"--pixels is {', '.join(SCALINGS)}, or three means and three deviations, not {text!r}."
        )
    return numbers[:3], numbers[3:]
