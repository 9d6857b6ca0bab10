"""Two visits side by side, and their difference."""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.change.pigment import Patch
from lesionkit.change.transform import canvas_round, inverse, moved, warped, warped_mask, zoom_of
from lesionkit.measure.crop import balanced_crop
from lesionkit.photo.geometry import Box, Pixels
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo, View

SIDE_PX = 560
FULL_DIFFERENCE = 25  # CIELAB lightness
DIFFERENCE_LEGEND = (
    "Red is darker than before and blue is lighter, against the surrounding skin. "
    "The green line is the earlier outline and the black line the later."
)
_OUTLINE, _INK, _PAPER, _UNSEEN = (0, 200, 150), (25, 25, 25), (255, 255, 255), (205, 205, 205)
_DARKER, _LIGHTER, _PATCH = (200, 30, 30), (30, 90, 200), (255, 220, 0)


@dataclass(frozen=True)
class Placed:
    """A photo and its outline. `transform` leads from the earlier photo's coordinates to this one's."""

    photo: Photo
    outline: Outline
    transform: np.ndarray
    patches: tuple[Patch, ...] = ()

    @property
    def shared_outline(self) -> Outline:
        return Outline(moved(self.outline.points, inverse(self.transform)), self.outline.size)

    def view_for(self, canvas: View) -> View:
        """Enough of the photo to cover the canvas at any turn."""
        x, y = moved(np.array(canvas.box.centre), self.transform)
        half = 0.71 * canvas.box.width * zoom_of(self.transform)
        box = Box(x - half, y - half, x + half, y + half).clipped(self.photo.field)
        return self.photo.view(max(round(0.71 * SIDE_PX * max(box.width, box.height) / half), 1), box)


def aligned(before: Placed, after: Placed) -> list[Pixels]:
    """Each visit at one scale and one turn, with its outline, and a ring round each patch that darkened."""
    canvas, panels = _canvas(before, after), []
    for visit in (before, after):
        view = visit.view_for(canvas)
        panel = warped(view.pixels, view, canvas, visit.transform)
        panel[~warped_mask(np.ones(view.pixels.shape[:2], bool), view, canvas, visit.transform)] = _UNSEEN
        for patch in visit.patches:
            ring = Outline(moved(patch.ring, inverse(visit.transform)), visit.outline.size)
            _outlined(panel, canvas, ring, _PATCH)
        panels.append(_outlined(panel, canvas, visit.shared_outline, _OUTLINE))
    return panels


def as_they_are(before: Photo, after: Photo) -> list[Pixels]:
    panels = [np.full((SIDE_PX, SIDE_PX, 3), _UNSEEN, np.uint8) for _ in range(2)]
    for panel, photo in zip(panels, (before, after), strict=True):
        pixels = photo.view(SIDE_PX).pixels
        top, left = (SIDE_PX - np.array(pixels.shape[:2])) // 2
        panel[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return panels


def difference(before: Placed, after: Placed) -> Pixels:
    canvas, maps = _canvas(before, after), []
    for visit in (before, after):
        crop = balanced_crop(visit.view_for(canvas), visit.outline)
        maps.append(warped(np.dstack([crop.lab[..., 0], crop.visible]), crop.view, canvas, visit.transform))
    # The blur hides what differs only by focus or by a pixel of misalignment.
    darker = cv2.GaussianBlur(maps[0][..., 0] - maps[1][..., 0], (0, 0), 3)[..., None] / FULL_DIFFERENCE
    strength = np.abs(darker).clip(0, 1)
    panel = (np.where(darker > 0, _DARKER, _LIGHTER) * strength + 250 * (1 - strength)).astype(np.uint8)
    panel[cv2.blur(np.minimum(*maps)[..., 1], (15, 15)) < 0.99] = _UNSEEN
    _outlined(panel, canvas, before.shared_outline, _OUTLINE)
    return _outlined(panel, canvas, after.shared_outline, _INK)


def _canvas(before: Placed, after: Placed) -> View:
    return canvas_round(np.vstack([before.shared_outline.points, after.shared_outline.points]), 0.2, SIDE_PX)


def _outlined(panel: Pixels, canvas: View, outline: Outline, colour: tuple[int, int, int]) -> Pixels:
    sixteenths = np.round(16 * (canvas.to_view(outline.points) - 0.5)).astype(np.int32)
    cv2.polylines(panel, [sixteenths], True, colour, 2, cv2.LINE_AA, 4)
    return panel


def titled_png(panels: list[Pixels], titles: list[str], notes: list[str]) -> bytes:
    gap, line = 12, 22
    page = np.full(
        (SIDE_PX + 2 * gap + line * (1 + len(notes)), (SIDE_PX + gap) * len(panels) + gap, 3),
        _PAPER,
        np.uint8,
    )
    top = gap + line
    for index, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        left = gap + index * (SIDE_PX + gap)
        page[top : top + SIDE_PX, left : left + SIDE_PX] = panel
        cv2.putText(page, title, (left, top - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.6, _INK, 1, cv2.LINE_AA)
    for index, note in enumerate(notes, 1):
        origin = gap, top + SIDE_PX + index * line
        cv2.putText(page, note, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.44, _INK, 1, cv2.LINE_AA)
    return cv2.imencode(".png", cv2.cvtColor(page, cv2.COLOR_RGB2BGR))[1].tobytes()
