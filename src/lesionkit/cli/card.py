"""`lesionkit card`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click

from lesionkit.cli.batches import say
from lesionkit.cli.options import PATH


@click.command
@click.argument("model", type=PATH, help="An ONNX file that takes a batch of pictures.")
@click.option("-o", "--output", type=PATH, required=True, metavar="MODEL", help="The .onnx file to write.")
@click.option(
    "--classes",
    required=True,
    metavar="A,B,…",
    help="What its outputs stand for, in order: `nv,mel,…`, or `mel` alone; "
    "for an outline `lesion`, or `skin,lesion`.",
)
@click.option(
    "--gives",
    type=click.Choice(["logits", "probabilities"]),
    required=True,
    help="What its first output holds.",
)
@click.option(
    "--pixels",
    required=True,
    metavar="SCALING",
    help="As in its training: `imagenet`, `unit` (0 to 1), `signed` (-1 to 1), `bytes` (0 to 255), "
    "or three means and three deviations on the scale of 0 to 1.",
)
@click.option(
    "--size",
    type=click.IntRange(8, 4096),
    nargs=2,
    metavar="WIDTH HEIGHT",
    help="Where its graph leaves that open.",
)
@click.option("--bgr", is_flag=True, help="It takes blue first.")
@click.option(
    "--crop", is_flag=True, help="Give a classifier a square round the lesion, not the whole photo."
)
@click.option(
    "--trained-on",
    multiple=True,
    type=PATH,
    metavar="DATA",
    help="A data set that it learned from, so that `evaluate` refuses those photos.",
)
@click.option("--licence", default="not stated", metavar="TEXT")
def card(
    model: Path,
    output: Path,
    classes: str,
    gives: Literal["logits", "probabilities"],
    pixels: str,
    size: tuple[int, int] | None,
    bgr: bool,
    crop: bool,
    trained_on: Sequence[Path],
    licence: str,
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
        trained_on=trained_on,
        licence=licence,
    )
    option = "--segmenter" if made.card.task == "outline" else "--classifier"
    say([f"Wrote {output}. Score it with `lesionkit evaluate DATA {option} {output}`."])
