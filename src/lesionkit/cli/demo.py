"""`lesionkit demo`"""

from pathlib import Path

import click

from lesionkit.cli.analyze import analyze
from lesionkit.cli.options import PATH
from lesionkit.errors import InputError

_PHOTO = "synthetic-sample.jpg"


@click.command
@click.option(
    "-o",
    "--output",
    type=PATH,
    default=Path("lesionkit-demo"),
    metavar="DIR",
    help="Where to write the photo and its results.",
)
def demo(output: Path) -> None:
    """Draw a synthetic photo and analyse it."""
    from PIL import Image

    from lesionkit.files.atomic import atomic_file
    from lesionkit.files.outputs import claim_outputs
    from lesionkit.photo.synthetic import MM_PER_PIXEL, synthetic_sample
    from lesionkit.study.folder import ResultsFolder

    # The demo's row would take the place of a real run's results.csv.
    if (output / "results.csv").exists() and any(row.image != _PHOTO for row in ResultsFolder(output)):
        raise InputError(f"{output} holds the results of other photos. Choose another folder with -o.")
    claim_outputs(output, [_PHOTO])
    with atomic_file(output / _PHOTO, "wb") as file:
        Image.fromarray(synthetic_sample()[0]).save(file, "JPEG", quality=95)
    print("This photo is synthetic: lesionkit drew it, and its figures describe no real lesion.\n")
    click.get_current_context().invoke(
        analyze, inputs=[output / _PHOTO], output=output, mm_per_pixel=MM_PER_PIXEL
    )
