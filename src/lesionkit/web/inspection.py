"""A result as the page shows it. The overlay and the findings are the report's own."""

from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from lesionkit.analysis.result import Result
from lesionkit.measure.measurements import working_view
from lesionkit.models.card import Card
from lesionkit.photo.photo import Photo
from lesionkit.report.embed import jpeg_url
from lesionkit.report.overlay import overlay_layers
from lesionkit.report.render import templates

_PICTURE_SIDE_PX = 2048


@cache
def page_templates() -> Environment:
    report = templates()
    assert report.loader
    return report.overlay(loader=ChoiceLoader([PackageLoader("lesionkit.web"), report.loader]))


def render(template: str, **context: Any) -> str:
    return page_templates().get_template(template).render(context)


def inspection(photo: Photo, result: Result, card: Card | None, *, with_picture: bool) -> dict[str, Any]:
    """The picture is ours and not the file itself, since browsers read neither HEIC nor DICOM."""
    working = working_view(photo, result.outline) if result.outline else None
    shown = {
        "result": result.to_dict(),
        "overlay": "".join(overlay_layers(result, working).values()),
        "findings": render("panel.html", result=result, card=card),
    }
    if with_picture:
        view = photo.view(min(_PICTURE_SIDE_PX, round(max(photo.field.width, photo.field.height))))
        shown["picture"] = {"url": jpeg_url(view.pixels, quality=92), "box": view.box}
    return shown
