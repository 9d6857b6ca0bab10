"""`lesionkit compare`."""

import json
from pathlib import Path

import click

from lesionkit.cli.batches import numbers, say
from lesionkit.cli.options import PATH, json_option, method_option, read_ruler_option, segmenter_option

FILES = ("comparison.json", "side_by_side.png", "difference.png")


@click.command
@click.argument(
    "before", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The earlier photo."
)
@click.argument(
    "after", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The later photo."
)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="For the JSON and the two pictures.")
@click.option(
    "--mm-per-pixel",
    metavar="X[,Y]",
    help="The scale of both photos, or of each. Else rulers or the skin give it.",
)
@read_ruler_option
@method_option
@segmenter_option
@json_option
def compare(
    before: Path,
    after: Path,
    output: Path | None,
    mm_per_pixel: str | None,
    read_ruler: bool,
    method: str,
    segmenter: Path | None,
    as_json: bool,
) -> None:
    """Measure how one lesion changed between two visits."""
    from lesionkit.analysis.analyzer import Analyzer
    from lesionkit.change import compare as comparing
    from lesionkit.files.atomic import write_atomically
    from lesionkit.files.outputs import claim_outputs
    from lesionkit.photo.read import PhotoError, read_photo
    from lesionkit.report.render import DISCLAIMER

    scales = numbers("--mm-per-pixel", mm_per_pixel, "X,Y" if "," in (mm_per_pixel or "") else "X")
    analyzer = Analyzer(method, segmenter=segmenter)
    photos = []
    for path in (before, after):
        try:
            photos.append(read_photo(path))
        except PhotoError as error:
            say([f"Error: {path}: {error}"], aside=True)
            raise SystemExit(1) from error
    comparison = comparing.compare(
        *photos, mm_per_pixel=scales and (scales[0], scales[-1]), read_ruler=read_ruler, analyzer=analyzer
    )
    text = json.dumps(comparison.to_dict())
    if output:
        claim_outputs(output, FILES)
        for name, content in zip(
            FILES, (text + "\n", comparison.side_by_side(), comparison.difference()), strict=True
        ):
            if content is None:
                (output / name).unlink(missing_ok=True)  # an earlier run's picture is of other photos
            else:
                write_atomically(output / name, content)
    if as_json:
        print(text)
    else:
        say([comparison.message, *(f"  {line}" for line in comparison.summary())])
        say([f"The pictures are in {output}."] if output else [])
        say([DISCLAIMER])
