"""`lesionkit card`"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from lesionkit.cli.batches import say


def card(
    model: Annotated[Path, Argument(help="An ONNX file that takes a batch of pictures.")],
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The .onnx file to write.")],
    classes: Annotated[
        str,
        Option(
            metavar="A,B,…",
            help="What its outputs stand for, in order: `nv,mel,…`, or `mel` alone; "
            "for an outline `lesion`, or `skin,lesion`.",
        ),
    ],
    gives: Annotated[Literal["logits", "probabilities"], Option(help="What its first output holds.")],
    pixels: Annotated[
        str,
        Option(
            metavar="SCALING",
            help="As in its training: `imagenet`, `unit` (0 to 1), `signed` (-1 to 1), `bytes` (0 to 255), "
            "or three means and three deviations on the scale of 0 to 1.",
        ),
    ],
    size: Annotated[
        tuple[int, int] | None,
        Option(metavar="WIDTH HEIGHT", min=8, max=4096, help="Where its graph leaves that open."),
    ] = None,
    bgr: Annotated[bool, Option("--bgr", help="It takes blue first.")] = False,
    crop: Annotated[
        bool, Option("--crop", help="Give a classifier a square round the lesion, not the whole photo.")
    ] = False,
    trained_on: Annotated[
        list[Path] | None,
        Option(
            metavar="DATA", help="A data set that it learned from, so that `evaluate` refuses those photos."
        ),
    ] = None,
    licence: Annotated[str, Option(metavar="TEXT")] = "not stated",
) -> None:
    """Give a card to a model from elsewhere, so that --classifier or --segmenter can run and score it."""
    from lesionkit.evaluate.adopt import give_card

    made = give_card(
        model,
        output,
        classes.split(","),
        gives=gives,
        pixels=pixels,
        size=size,
        bgr=bgr,
        crop=crop,
        trained_on=trained_on or (),
        licence=licence,
    )
    option = "--segmenter" if made.card.task == "outline" else "--classifier"
    say([f"Wrote {output}. Score it with `lesionkit evaluate DATA {option} {output}`."])
