"""One photo's pictures as one SVG file: square panels in a row, which the report shows apart."""

import math
import zlib

from lesionkit.analysis.result import Result
from lesionkit.measure.measurements import working_view
from lesionkit.photo.geometry import Box
from lesionkit.photo.photo import Photo, View
from lesionkit.photo.raster import FIRST_SIDE_PX
from lesionkit.report.embed import jpeg_url
from lesionkit.report.overlay import overlay_layers, placed

PANEL = 300
_SHARP_SIDE_PX = 800
_GROUND = "#dfe4e7"  # light enough to print, and dark enough to show the colour map's white


def figure_svg(photo: Photo, result: Result, *, sharp: bool = False) -> bytes:
    """The photo with its outline, a close-up with the ABCD marks, the colour map, and any evidence.

    Unless `sharp`, it makes do with what the analysis has already decoded.
    """
    working = working_view(photo, result.outline) if result.outline and result.measurements else None
    layers = overlay_layers(result, working)
    colours, evidence = layers.pop("colours", ""), layers.pop("evidence", "")
    ticks = layers.pop("ticks", "") * bool(result.ruler and result.ruler.sure)
    whole = photo.view(_SHARP_SIDE_PX if sharp else FIRST_SIDE_PX)
    panels = [_panel(0, whole.box, _picture(whole) + layers.get("outline", "") + ticks)]
    if working:
        close = photo.view(_SHARP_SIDE_PX if sharp else _decoded_side_px(working), working.box)
        # Several figures may share a page, so the close-up is named after its content.
        picture = _picture(close)
        name = f"close-{zlib.crc32(picture.encode()):08x}"
        panels.append(_panel(1, close.box, f'<g id="{name}">{picture}</g>{"".join(layers.values())}'))
        panels.append(_panel(2, close.box, colours))
        if evidence:
            panels.append(_panel(3, close.box, f'<use href="#{name}"/>{evidence}'))
    width = max(len(panels), 3) * PANEL
    size = f'width="{width}" height="{PANEL}" viewBox="0 0 {width} {PANEL}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(panels)}</svg>'.encode()


def _decoded_side_px(working: View) -> int:
    """A JPEG decodes in steps of two, so up to twice the working view's detail is there for nothing."""
    spare = 2 ** (math.log2(max(working.box.width / working.size[0], 1)) % 1)
    return min(int(max(working.size) * spare) - 1, FIRST_SIDE_PX) or 1


def _picture(view: View) -> str:
    return placed(jpeg_url(view.pixels), view.box)


def _panel(index: int, box: Box, content: str) -> str:
    square = f'x="{index * PANEL}" width="{PANEL}" height="{PANEL}"'
    window = f"{box.x0:.1f} {box.y0:.1f} {box.width:.1f} {box.height:.1f}"
    return f'<rect {square} fill="{_GROUND}"/><svg {square} viewBox="{window}">{content}</svg>'
