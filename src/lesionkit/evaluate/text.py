"""Figures as lines of plain text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING

from lesionkit.evaluate.evaluation import Evaluation
from lesionkit.evaluate.figures import HEADLINES, WORDS, Scorecard
from lesionkit.evaluate.intervals import Figure

if TYPE_CHECKING:
    from lesionkit.evaluate.calibrate import Recalibration
    from lesionkit.evaluate.tradeoff import Point, Tradeoff

_MISSES = {
    "errors": "Images that could not be read",
    "missed_outlines": "Lesions without an outline, scored as an empty mask",
    "missed_boxes": "Lesions without a box, scored as zero",
    "withheld": "Images without a probability, scored as probability zero and a wrong answer",
}


def cell(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:.3f}" + (" ({:.3f}-{:.3f})".format(*figure.interval) if figure.interval else "")


def _signed(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:+.3f}" + (
        " ({:+.3f} to {:+.3f})".format(*figure.interval) if figure.interval else ""
    )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]


def side_by_side(
    summaries: Sequence[tuple[str, Scorecard]], gains: Sequence[tuple[str, Mapping[str, Figure]]] = ()
) -> list[str]:
    """A row a figure, and a column for each of these titled summaries and differences of the same images."""
    rows = [["", *(title for title, _ in (*summaries, *gains)), "images"]]
    for name, words in WORDS.items():
        figures = [summary.figures.get(name) for _, summary in summaries]
        if counts := dict.fromkeys(f"{figure.images:,}" for figure in figures if figure):
            signed = (_signed(gain.get(name)) for _, gain in gains)
            rows.append([words, *map(cell, figures), *signed, "; ".join(counts)])
    return aligned(rows)


def evaluation_lines(evaluations: Sequence[Evaluation]) -> list[str]:
    first, several = evaluations[0], len(evaluations) > 1
    split = f", {first.split} split" if first.split not in (None, "all") else ""
    masks = f", masks mostly {first.mask_size}" if first.mask_size else ""
    lines = [
        f"{', '.join(one.name for one in evaluations)} on {first.data}{split}: "
        f"{first.summary.images:,} images of {first.summary.groups:,} patients or lesions{masks}",
        "",
        *side_by_side(
            [(one.name if several else "value (95% interval)", one.summary) for one in evaluations]
        ),
    ]
    if several:
        gains = [(one.name, one.differences) for one in evaluations[1:]]
        names = [name for name in WORDS if any(name in gain for _, gain in gains)]
        rows = [[WORDS[name], *(_signed(gain.get(name)) for _, gain in gains)] for name in names]
        lines += [
            "",
            *aligned([[f"Paired difference from {first.name}", *(name for name, _ in gains)], *rows]),
        ]
    shared = [note for note in first.notes if all(note in one.notes for one in evaluations)]
    for one in evaluations:
        tables = [line for column, parts in one.by.items() for line in ("", *_breakdown(column, parts))]
        misses = [f"{_MISSES[name]}: {count:,}" for name, count in one.summary.misses.items() if count]
        own = [*misses, *(note for note in one.notes if note not in shared)]
        if tables or own:
            lines += [*["", f"{one.name}:"] * several, *tables, *[""] * bool(own), *own]
    return [*lines, *[""] * bool(shared), *shared]


def _breakdown(column: str, parts: Mapping[str, Scorecard]) -> list[str]:
    shown = [name for name in HEADLINES if any(name in part.figures for part in parts.values())]

    def counted(part: Scorecard, name: str) -> str:
        own = name in ("melanomas_flagged", "benign_cleared") and name in part.figures
        return cell(part.figures.get(name)) + (f" of {part.figures[name].images:,}" if own else "")

    rows = [
        [value or "(blank)", f"{part.images:,}", *(counted(part, name) for name in shown)]
        for value, part in parts.items()
    ]
    return aligned([[column, "images", *(HEADLINES[name] for name in shown)], *rows])


def calibration_lines(done: Recalibration) -> list[str]:
    lines = []
    for kind, one in done.kinds.items():
        table = side_by_side(
            [("before", one.before), ("after, cross-validated", one.after)], [("difference", one.gains)]
        )
        title = f"{one.after.images:,} {kind} photos of {one.after.groups:,} patients or lesions"
        lines += [title, "", *table, "", *_tradeoff(one.tradeoff), "", *one.notes, ""]
    return [*lines, *done.notes]


def _tradeoff(curve: Tradeoff) -> list[str]:
    def shares(point: Point) -> list[str]:
        return [f"{share:.1%}" if math.isfinite(share) else "-" for share in astuple(point)]

    rows = [["--sensitivity", "flagged", "cleared", "PPV", "NPV", "the old model with a new threshold alone"]]
    if curve.present:
        rows.append(["before", *shares(curve.present), ""])
    for wanted, point in curve.after.items():
        moved = "{} flagged, {} cleared".format(*shares(curve.before[wanted]))
        rows.append([f"{wanted:g}{' (chosen)' * (wanted == curve.sensitivity)}", *shares(point), moved])
    return [
        *aligned(rows),
        f"PPV and NPV are for melanoma, where it is {curve.prevalence:.1%} of lesions. See --prevalence.",
    ]
