"""The options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

method_option = click.option(
    "--method", default="default", metavar="NAME", help="One of `lesionkit methods`."
)
segmenter_option = click.option(
    "--segmenter", type=PATH, metavar="FILE", help="Your own outline model, from `lesionkit train`."
)
classifier_option = click.option(
    "--classifier", type=PATH, metavar="FILE", help="Your own diagnosis model, from `train` or `calibrate`."
)
hair_removal_option = click.option(
    "--hair-removal/--no-hair-removal", default=None, help="Paint out hair before outlining."
)
tta_option = click.option("--tta/--no-tta", default=None, help="Average an outline network over four flips.")
crf_option = click.option("--crf/--no-crf", default=None, help="Refine an outline network's map with a CRF.")
read_ruler_option = click.option(
    "--read-ruler/--no-read-ruler", default=True, help="Take the scale from a ruler in the photo."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the summary.")
inputs_argument = click.argument(
    "inputs",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
    metavar="INPUT...",
    help="Photos, or folders to search.",
)
point_option = click.option("--point", metavar="X,Y", help="Pick the lesion at this pixel.")
box_option = click.option("--box", metavar="X0,Y0,X1,Y1", help="Pick the lesion in this box.")
workers_option = click.option(
    "--workers", type=int, metavar="N", help="Photos at once. By default, one a core."
)
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
