"""The templates that put results into words, shared by the report and the page. All text is escaped."""

from functools import cache
from typing import TYPE_CHECKING

from lesionkit import __version__
from lesionkit.analysis.result import WARNINGS
from lesionkit.diagnose.diagnosis import MALIGNANT, NAMES
from lesionkit.diagnose.shares import percent
from lesionkit.measure.colour import SWATCHES
from lesionkit.report.figure import PANEL
from lesionkit.report.overlay import EVIDENCE_COLOUR, LAYERS, stroke

if TYPE_CHECKING:
    from jinja2 import Environment

DISCLAIMER = "A research and decision-support tool, not a medical device."
STATUSES = {
    "ok": "Outlined",
    "no_lesion": "No lesion found",
    "unsuitable": "Unsuitable",
    "error": "Unreadable",
}


@cache
def templates() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("lesionkit.report"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "quantity": quantity, "colour_name": colour_name}
    environment.globals |= {
        "DISCLAIMER": DISCLAIMER,
        "EVIDENCE_COLOUR": EVIDENCE_COLOUR,
        "LAYERS": LAYERS,
        "MALIGNANT": MALIGNANT,
        "NAMES": NAMES,
        "PANEL": PANEL,
        "STATUSES": STATUSES,
        "SWATCHES": SWATCHES,
        "VERSION": __version__,
        "WARNINGS": WARNINGS,
        "stroke": stroke,
    }
    return environment


def quantity(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def colour_name(code: str) -> str:
    return code.replace("blue_gray", "blue-grey").replace("_", " ")
