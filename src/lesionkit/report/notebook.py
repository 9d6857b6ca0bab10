"""One result as a notebook shows it."""

from html import escape

from lesionkit.analysis.result import Result
from lesionkit.report.embed import data_url
from lesionkit.report.figure import figure_svg
from lesionkit.report.render import DISCLAIMER
from lesionkit.report.words import describe


def notebook_html(result: Result) -> str:
    """Its figure, while the photo can still be read, and its findings."""
    photo, words = result.photo(), "\n".join([*describe("Result", result), DISCLAIMER])
    url = photo and data_url(figure_svg(photo, result, sharp=True), "svg+xml")
    figure = f'<img src="{url}" alt="The photo and its lesion" style="max-width:100%">' if url else ""
    return f'<div>{figure}<pre style="white-space:pre-wrap">{escape(words)}</pre></div>'
