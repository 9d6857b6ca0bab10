"""Figures as lines of plain text."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from lesionkit.evaluate.evaluation import Evaluation
from lesionkit.evaluate.figures import WORDS, Figure, Summary

_MISSES = {
    "errors": "Images that could not be read",
    "missed_outlines": "Lesions without an outline, scored as an empty mask",
    "missed_boxes": "Lesions without a box, scored as zero",
    "withheld": "Images without a probability, scored as probability zero and a wrong answer",
}
_OWN = ("segmenter", "classifier")
_BY_COLUMN = {
    "jaccard": "Jaccard",
    "melanoma_auc": "Melanoma AUC",
    "melanomas_flagged": "Melanomas flagged",
    "benign_cleared": "Benign cleared",
}


def cell(figure: Figure | None) -> str:
    if figure is None:
        return "-"
    return f"{figure.value:.3f}" + (" ({:.3f}-{:.3f})".format(*figure.interval) if figure.interval else "")


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]


def side_by_side(summaries: Mapping[str, Summary]) -> list[str]:
    """A row a figure, and a column for each of these summaries of the same images."""
    last = list(summaries.values())[-1]
    rows = [
        [WORDS[name], *(cell(one.figures.get(name)) for one in summaries.values()), f"{figure.images:,}"]
        for name, figure in last.figures.items()
    ]
    return aligned([["", *summaries, "images"], *rows])


def evaluation_lines(evaluation: Evaluation) -> list[str]:
    summary = evaluation.summary
    subject = evaluation.scored.get("method") or evaluation.scored["predictions"]
    if own := [Path(file).name for file in map(evaluation.scored.get("settings", {}).get, _OWN) if file]:
        subject += f" with {' and '.join(own)}"
    split = f", {evaluation.split} split" if evaluation.split not in (None, "all") else ""
    masks = f", masks mostly {evaluation.mask_size}" if evaluation.mask_size else ""
    lines = [
        f"{subject} on {evaluation.data}{split}: {summary.images:,} images "
        f"of {summary.groups:,} patients or lesions{masks}",
        "",
        *side_by_side({"value (95% interval)": summary}),
    ]
    shown = [name for name in _BY_COLUMN if name in summary.figures]
    for column, parts in evaluation.by.items():
        rows = [
            [value or "(blank)", f"{part.images:,}", *(cell(part.figures.get(name)) for name in shown)]
            for value, part in parts.items()
        ]
        lines += ["", *aligned([[column, "images", *(_BY_COLUMN[name] for name in shown)], *rows])]
    misses = [f"{_MISSES[name]}: {count:,}" for name, count in summary.misses.items() if count]
    return [*lines, "", *misses, *evaluation.notes]
