"""The `lesionkit` command."""

import atexit
import gc
import os
import sys
import threading
from typing import Any

import click

import lesionkit
from lesionkit.cli.analyze import analyze
from lesionkit.cli.calibrate import calibrate
from lesionkit.cli.card import card
from lesionkit.cli.check import check
from lesionkit.cli.classifiers import classifiers
from lesionkit.cli.compare import compare
from lesionkit.cli.demo import demo
from lesionkit.cli.evaluate import evaluate
from lesionkit.cli.methods import methods
from lesionkit.cli.segment import segment
from lesionkit.cli.serve import serve
from lesionkit.cli.similar import similar
from lesionkit.cli.train import train
from lesionkit.errors import InputError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order that a newcomer needs them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(130)  # Click's own code, 1, would mean that a photo could not be read.


@click.group(cls=_Commands, context_settings={"show_default": True})
@click.version_option(lesionkit.__version__, message="lesionkit %(version)s", help="Print the version.")
def app() -> None:
    """A dermoscopic photo in; the lesion's outline, measurements and melanoma probability out.

    A research and decision-support tool, not a medical device.
    """


for command in (
    demo,
    analyze,
    segment,
    compare,
    similar,
    serve,
    evaluate,
    classifiers,
    check,
    train,
    calibrate,
    card,
    methods,
):
    app.add_command(command)


def main() -> None:
    _spare_collections()
    try:
        try:
            app()
        finally:
            _flush_output()
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _spare_collections() -> None:
    """Searching the modules for cycles, as they load and again on the way out, is a fifth of a short run."""
    gc.disable()
    resume = threading.Timer(1, gc.enable)
    resume.daemon = True
    resume.start()
    atexit.register(gc.freeze)


def _flush_output() -> None:
    try:
        print(end="", flush=True)
    except OSError as error:
        # Python would try once more as it ends, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(f"The standard output cannot be written: {error.strerror}.") from error
