"""An evaluation's pictures: ROC, calibration, Jaccard, and the worst cases."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from lesionkit.evaluate import scores
from lesionkit.evaluate.outcome import Outcome
from lesionkit.photo.masks import read_mask
from lesionkit.photo.read import PhotoError, read_photo

if TYPE_CHECKING:
    from lesionkit.evaluate.tradeoff import Tradeoff

_BLUE, _RED, _GREY = "#1f6fb2", "#c8402f", "#777777"
_TRUE, _PREDICTED = "#00d050", "#1050ff"
_REACH_PX = 256
_WORST = 12

type Plot = Callable[[Sequence[Outcome]], Figure | None]


def _axes(title: str, x: str, y: str) -> tuple[Figure, Axes]:
    figure = Figure((5.6, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _melanoma(outcomes: Sequence[Outcome]) -> tuple[list[bool], list[float]]:
    if all(one.melanoma_probability is None for one in outcomes):
        return [], []
    known = [one for one in outcomes if one.case.melanoma is not None]
    return [bool(one.case.melanoma) for one in known], [one.melanoma_probability or 0.0 for one in known]


def roc_by_image(outcomes: Sequence[Outcome]) -> Figure | None:
    truth, probabilities = _melanoma(outcomes)
    if len(set(truth)) < 2:
        return None
    title = f"Melanoma, by image ({sum(truth):,} of {len(truth):,})"
    figure, axes = _axes(title, "False positive rate", "Sensitivity")
    axes.plot((0, 1), (0, 1), ":", color=_GREY)
    label = f"AUC {scores.auc(truth, probabilities):.3f}"
    axes.plot(*scores.roc_curve(truth, probabilities), color=_BLUE, label=label)
    axes.legend(loc="lower right", frameon=False)
    return figure


def _depth_counts(truth_png: bytes, predicted_png: bytes) -> NDArray[np.float64]:
    """The shares of an image that are skin and lesion, by depth: from the outline's middle to far outside."""
    truth, predicted = read_mask(truth_png, as_is=True), read_mask(predicted_png, as_is=True)
    inside, outside = (
        cv2.distanceTransform(m.view(np.uint8), cv2.DIST_L2, 3) for m in (predicted, ~predicted)
    )
    level = (
        np.clip(np.where(predicted, -np.ceil(inside), np.ceil(outside)), -_REACH_PX, _REACH_PX) + _REACH_PX
    )
    counts = [np.bincount(level[side].astype(int), minlength=2 * _REACH_PX + 1) for side in (~truth, truth)]
    return np.array(counts) / truth.size


def roc_by_pixel(outcomes: Sequence[Outcome]) -> Figure | None:
    """Masks have no scores, so a pixel's score is its depth inside the outline."""
    counts = np.zeros((2, 1))
    for sketches in filter(None, (one.sketches for one in outcomes)):
        counts = counts + _depth_counts(*sketches)
    if not counts.sum(axis=1).all():
        return None
    false, true = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0))) / counts.sum(axis=1, keepdims=True)
    figure, axes = _axes("Lesion, by pixel, pooled over the images", "False positive rate", "Sensitivity")
    axes.plot((0, 1), (0, 1), ":", color=_GREY)
    axes.plot(
        false, true, color=_BLUE, label=f"Outlines shrunk or grown, AUC {np.trapezoid(true, false):.3f}"
    )
    axes.plot(false[_REACH_PX], true[_REACH_PX], "o", color=_RED, label="Outlines as drawn")
    axes.legend(loc="lower right", frameon=False)
    return figure


def calibration(outcomes: Sequence[Outcome]) -> Figure | None:
    truth, probabilities = _melanoma(outcomes)
    if not truth:
        return None
    given, observed, _ = scores.calibration_bins(truth, probabilities).T
    title = f"Calibration, in ten bins of equal count ({len(truth):,} images)"
    figure, axes = _axes(title, "Mean melanoma probability", "Share that were melanoma")
    axes.plot((0, 1), (0, 1), ":", color=_GREY, label="Perfect")
    label = f"Calibration error {scores.calibration_error(truth, probabilities):.3f}"
    axes.plot(given, observed, "o-", color=_BLUE, label=label)
    axes.legend(loc="best", frameon=False)
    return figure


def jaccard(outcomes: Sequence[Outcome]) -> Figure | None:
    values = np.array([one.overlap.jaccard for one in outcomes if one.overlap])
    if not len(values):
        return None
    figure, axes = _axes(
        f"Jaccard of {len(values):,} outlines, mean {values.mean():.3f}", "Jaccard", "Images"
    )
    axes.hist(values, np.linspace(0, 1, 41).tolist(), color=_BLUE, edgecolor="white")
    low, high = scores.FAILED_JACCARD, scores.EXPERT_JACCARD
    axes.axvline(low, color=_RED, label=f"{np.mean(values < low):.0%} below {low}: failed")
    label = f"{np.mean(values > high):.0%} above {high}: as experts agree"
    axes.axvline(high, color="black", linestyle="--", label=label)
    axes.legend(loc="upper left", frameon=False)
    return figure


def _gallery(title: str, shown: Sequence[tuple[Outcome, str]]) -> Figure | None:
    if not shown:
        return None
    rows = -(-len(shown) // 4)
    figure = Figure((11, 2.55 * rows + 0.7), layout="constrained")
    figure.suptitle(title)
    for place, (one, caption) in enumerate(shown, 1):
        axes = figure.add_subplot(rows, 4, place)
        axes.set_axis_off()
        axes.set_title(f"{one.case.id[-36:]}\n{caption}", fontsize=9, parse_math=False)
        try:
            photo = read_photo(one.case.image)
        except PhotoError:
            axes.text(0.5, 0.5, "unreadable", ha="center", transform=axes.transAxes)
            continue
        view, (width, height) = photo.view(320), photo.size
        axes.imshow(view.pixels, extent=(view.box.x0, view.box.x1, view.box.y1, view.box.y0))
        for sketch, colour in zip(one.sketches or (), (_TRUE, _PREDICTED), strict=False):
            mask = read_mask(sketch, as_is=True)
            for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
                points = (contour[:, 0] + 0.5) * (width / mask.shape[1], height / mask.shape[0])
                axes.fill(*points.T, fill=False, edgecolor=colour, linewidth=1.3)
    if any(one.sketches for one, _ in shown):
        lines = [
            Line2D([], [], color=_TRUE, label="true"),
            Line2D([], [], color=_PREDICTED, label="predicted"),
        ]
        figure.legend(handles=lines, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _caption(one: Outcome, text: str) -> tuple[Outcome, str]:
    return one, text if one.status == "ok" else f"{text} ({one.status})"


def worst_outlines(outcomes: Sequence[Outcome]) -> Figure | None:
    ranked = sorted(((one.overlap.jaccard, one) for one in outcomes if one.overlap), key=lambda pair: pair[0])
    return _gallery("The worst outlines", [_caption(one, f"Jaccard {j:.2f}") for j, one in ranked[:_WORST]])


def worst_diagnoses(outcomes: Sequence[Outcome]) -> Figure | None:
    if not _melanoma(outcomes)[0]:
        return None
    ranked = sorted(outcomes, key=lambda one: one.melanoma_probability or 0.0)
    missed = [one for one in ranked if one.case.melanoma][:8]
    alarms = [one for one in reversed(ranked) if one.case.melanoma is False][: _WORST - 8]
    shown = []
    for one in missed + alarms:
        truth = "melanoma" if one.case.melanoma else one.case.diagnosis or "not melanoma"
        given = "withheld" if one.melanoma_probability is None else f"{one.melanoma_probability:.3f}"
        shown.append(_caption(one, f"{truth}: {given}"))
    return _gallery(
        "Melanomas with the lowest melanoma probability, and other lesions with the highest", shown
    )


PLOTS: dict[str, Plot] = {
    "roc-images.png": roc_by_image,
    "roc-pixels.png": roc_by_pixel,
    "calibration.png": calibration,
    "jaccard.png": jaccard,
    "worst-outlines.png": worst_outlines,
    "worst-diagnoses.png": worst_diagnoses,
}


def flagged_against_cleared(kinds: Mapping[Any, Tradeoff]) -> Figure:
    figure = Figure((5.6 * len(kinds), 4.6), layout="constrained")
    for axes, (kind, one) in zip(
        figure.subplots(1, len(kinds), squeeze=False)[0], kinds.items(), strict=True
    ):
        axes.set(
            title=f"{kind.capitalize()} photos", xlabel="Benign lesions cleared", ylabel="Melanomas flagged"
        )
        axes.set(xlim=(0, 1), ylim=(0.5, 1.01))
        axes.spines[["top", "right"]].set_visible(False)
        for name, label, colour, point in (
            ("before", "Before", _GREY, one.present),
            ("after", "After, cross-validated", _BLUE, one.after[one.sensitivity]),
        ):
            axes.plot(*one.curves[name], color=colour, label=label)
            if point:
                axes.plot(point.cleared, point.flagged, "o", color=colour, label="at its threshold")
        axes.legend(loc="lower left", frameon=False)
    return figure


def png(figure: Figure) -> bytes:
    data = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks shows as boxes.
        figure.savefig(data, format="png", dpi=110)
    return data.getvalue()
