"""Outline both visits in one frame and one light.

An outline moves with the magnification, the framing and the exposure, at times by more than a lesion grows.
Shown the same picture with the other visit laid into it, a method makes the same choices twice.
"""

from dataclasses import replace

import cv2
import numpy as np

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.change.differences import overlap
from lesionkit.change.registration import distance_to, moved, warped, zoom_of
from lesionkit.measure.size import centroid
from lesionkit.photo.geometry import Mask, Pixels
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import Photo

LONGEST_SIDE_PX = 1024
SEAM = 0.015  # of the picture's width
DARKEST_SKIN = 35  # sRGB; below it lies a vignette, which says nothing of the light


def outline_alike(
    analyzer: Analyzer, photos: tuple[Photo, Photo], results: list[Result], transform: np.ndarray
) -> list[Result]:
    """One photo keeps its outline, if possible the one that shows more skin. The other is laid into it."""
    transforms = transform, cv2.invertAffineTransform(transform)
    earlier_shows_more = photos[0].field.area * zoom_of(transform) ** 2 >= 0.95 * photos[1].field.area
    for host, guest in [(0, 1), (1, 0)] if earlier_shows_more else [(1, 0), (0, 1)]:
        kept, own = results[host].outline, results[guest].outline
        if not (kept and own) or "cut_off" in results[host].warnings:
            continue
        if outline := _outline_in(analyzer, photos[host], kept, photos[guest], own, transforms[host]):
            again = _with_outline(analyzer, photos[guest], results[guest], outline)
            return [again, results[1]] if host else [results[0], again]
    return results


def _outline_in(
    analyzer: Analyzer, host: Photo, kept: Outline, guest: Photo, own: Outline, transform: np.ndarray
) -> Outline | None:
    """The guest's lesion, unless either photo's edge cuts it."""
    frame, other = (photo.view(min(LONGEST_SIDE_PX, max(photo.size))) for photo in (host, guest))
    laid = warped(other.pixels, other, frame, transform)
    covered = warped(np.ones(other.pixels.shape[:2], np.float32), other, frame, transform) > 0.99
    lesions = kept.mask_in(frame) | (warped(own.mask_in(other).view(np.uint8), other, frame, transform) > 0)
    relit = laid * _gains(laid, frame.pixels, covered & ~lesions)
    share = np.minimum(distance_to(~covered) / (SEAM * max(frame.size)), 1)[..., None]
    picture = (share * relit + (1 - share) * frame.pixels).round().clip(0, 255).astype(np.uint8)
    # Of several lesions, each photo may have had another outlined.
    point = frame.to_view(centroid(kept.points)).tolist() if overlap(kept, own, transform) == 0 else None
    if (found := analyzer.segment(picture, point=point).outline) is None:
        return None
    points = frame.to_photo(found.points)
    outline = Outline(moved(points, transform).round(2), guest.size)
    # The seam fades the guest's edge into the host's skin, which would close a lesion that the edge cuts.
    clear = guest.field.grown(-0.06) if own.touches(guest.field) else guest.field
    return None if outline.touches(clear) or Outline(points, host.size).touches(host.field) else outline


def _gains(pixels: Pixels, wanted: Pixels, skin: Mask) -> np.ndarray:
    """For each pixel and channel, the gain that makes the skin alike: level, tilt and radial falloff."""
    height, width = skin.shape
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].astype(np.float32)
    terms = np.dstack([np.ones_like(x), x, y, x * x + y * y])
    sampled = np.s_[::4, ::4]
    first, second = pixels[sampled] + np.float32(1), wanted[sampled] + np.float32(1)
    lit = skin[sampled] & (np.minimum(first.max(2), second.max(2)) > DARKEST_SKIN)
    basis, logs = terms[sampled][lit], np.log(second / first)[lit]
    # The ridge keeps a fit on little skin from running wild across the lesion.
    ridge = np.diag([0, 1, 1, 1]) * 0.02 * len(basis) + np.eye(4)
    return np.exp(terms @ np.linalg.solve(basis.T @ basis + ridge, basis.T @ logs).astype(np.float32))


def _with_outline(analyzer: Analyzer, photo: Photo, result: Result, outline: Outline) -> Result:
    again = analyzer.analyze(photo, scale=result.scale, outline=outline)
    kept = (code for code in result.warnings if code != "cut_off")
    return replace(
        again,
        warnings=tuple(dict.fromkeys([*kept, *again.warnings])),
        outline_confidence=result.outline_confidence,
        diagnosis=result.diagnosis and again.diagnosis,  # what was withheld stays withheld
    )
