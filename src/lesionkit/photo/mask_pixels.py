"""A mask's pixels to yes and no, however a program drew them."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lesionkit.photo.decode import PhotoError
from lesionkit.photo.geometry import Mask

_GLANCE_PX = 256
_JPEG_NOISE = 16  # the brightest level that compression leaves in an empty mask
_FEW_VALUES = 8  # a mask with no more has no soft edges, so each value is a class
_APART = 0.15  # of the range, between two classes of a mask with soft edges
_LEAST_CLASS = 0.0005  # of the picture
_MOST_SKIN = 0.25  # of a mask may have the colours of skin
_SQUARE = np.ones((5, 5), np.uint8)


def glance(values: NDArray) -> NDArray:
    """Every so many pixels, so that no new value is made."""
    step = -(-max(values.shape[:2]) // _GLANCE_PX)
    return np.ascontiguousarray(values[::step, ::step])


def values_of(image: Image.Image) -> NDArray:
    """Levels, or RGB where the picture has colours."""
    if image.mode == "1":
        return np.asarray(image.convert("L"))  # Pillow's own booleans are bytes of 255, which OpenCV keeps
    if len(image.getbands()) == 1 and image.mode != "P":
        return np.asarray(image)
    pixels = np.asarray(image.convert("RGBA"))
    alpha, colours = pixels[..., 3], pixels[..., :3]
    if alpha.min() < alpha.max():  # painted on a clear layer, in any colour
        painted = alpha > alpha.max() / 2
        shown = colours[painted].max(axis=1)
        return alpha if shown.min() >= shown.max() / 2 else colours * painted[..., None]
    return colours


def _skin(values: NDArray) -> Mask:
    if values.shape[2] != 3:
        return np.zeros(values.shape[:2], bool)
    red, green, blue = np.moveaxis(values, 2, 0)
    return (red >= green) & (red > blue + 10) & (np.minimum(green, blue) > 0.25 * red) & (blue < 235)


def is_flat_and_not_skin(image: Image.Image) -> bool:
    """Whether a picture is mostly even, much of it one value, and hardly any of it the colour of skin."""
    values = np.atleast_3d(values_of(image)).astype(np.float32)
    if _skin(values).mean() > _MOST_SKIN:
        return False
    noise = 3 if 3 <= values.max() <= _JPEG_NOISE else values.max() / 100
    even = np.abs(np.diff(values, axis=1)).max(axis=2) <= noise
    rows = values[:, 1:][even]
    if even.mean() < 0.6:
        return False
    colours, counts = np.unique(rows, axis=0, return_counts=True)
    return bool(np.sum(np.abs(rows - colours[counts.argmax()]).max(axis=1) <= noise) > even.size / 3)


def brighter_part(values: NDArray, lossy: bool = False) -> Mask:
    """True where a pixel is nearer the mask's lighter end than its darker. Refuses a map of classes."""
    if values.dtype == bool:
        return values
    if values.dtype.kind == "f":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    small = np.atleast_3d(glance(values)).astype(np.float64)
    classes = _classes(small)
    if values.ndim == 3:
        coloured = (
            np.ptp(small, axis=2).max() > (_JPEG_NOISE if lossy else 0) and np.ptp(small, axis=(0, 1)).any()
        )
        if coloured and values.dtype == np.uint8:
            return _along_colour_map(values, small, classes)
        values = np.maximum(np.maximum(values[..., 0], values[..., 1]), values[..., 2])
    low, high = float(values.min()), float(values.max())
    if lossy and 1 < high <= _JPEG_NOISE:
        return np.zeros(values.shape, bool)
    if high > 0 and low > 0.75 * high:  # one value: white, or 1, or the dark end of a colour map
        return np.full(values.shape, high <= 1 or high >= 128)
    if len(classes) == 2:
        low, high = sorted(classes.max(axis=1))
    return values > (low + high) / 2


def _classes(small: NDArray[np.float64]) -> NDArray[np.float64]:
    """The values that fill an area, the commonest first. More than a ground and a lesion are refused."""
    codes = (small @ [65536, 256, 1] if small.shape[2] == 3 else small[..., 0]).astype(np.float32)
    solid = cv2.erode(codes, _SQUARE) == cv2.dilate(codes, _SQUARE)
    if np.mean(_skin(small) & ~solid) > _MOST_SKIN:
        raise PhotoError(
            "The mask is a photo, or an outline drawn on one. Save the lesion alone, white on black."
        )
    _, firsts, counts = np.unique(codes[solid], return_index=True, return_counts=True)
    hard = len(present := np.unique(codes)) <= _FEW_VALUES
    apart = 0 if hard else _APART * np.ptp(small, axis=(0, 1)).max()
    classes: list[NDArray] = []
    for value in small[solid][
        firsts[[i for i in np.argsort(-counts) if counts[i] > _LEAST_CLASS * codes.size]]
    ]:
        if all(np.abs(value - other).max() > apart for other in classes):
            classes.append(value)
    several = len(classes) > 2
    if hard and len(classes) == 2 and len(present) > 2:
        # Any other value must be the edge between the two, or a speck. Else it is a thin class, such as hair.
        is_class = [(small == value).all(axis=2) for value in classes]
        near = [cv2.dilate(pixels.view(np.uint8), _SQUARE, iterations=2) for pixels in is_class]
        faint = np.abs(small - classes[0]).max(axis=2) < _APART * np.abs(classes[1] - classes[0]).max()
        several = (
            np.mean(~(is_class[0] | is_class[1] | faint) & ~(near[0] & near[1]).view(bool)) > _LEAST_CLASS
        )
    if several:
        raise PhotoError(
            f"The mask is a map of {len(present) if hard else len(classes)} classes, and does not say which "
            "is the lesion. Save that class alone, white on black."
        )
    return np.array(classes)


def _along_colour_map(values: NDArray, small: NDArray[np.float64], classes: NDArray[np.float64]) -> Mask:
    """Most colour maps grow evenly lighter. The others, such as jet, are split midway between their ends."""
    if len(classes) < 2:  # The other end is then what lies deepest in whatever is not the ground.
        ground = classes[0] if len(classes) else np.median(small, axis=(0, 1))
        away = np.abs(small - ground).max(axis=2)
        depth = cv2.distanceTransform((away > away.max() / 4).view(np.uint8), cv2.DIST_L2, 3)
        classes = np.array([ground, small.reshape(-1, 3)[depth.argmax()]])

    def lightness(colours: NDArray) -> NDArray:
        return cv2.cvtColor(np.ascontiguousarray(colours, np.uint8), cv2.COLOR_RGB2Lab)[..., 0]

    ends = lightness(classes[None])[0].astype(float)
    dark, light = classes[ends.argsort()]
    if lightness(small).max() < ends.max() + 20 and np.ptp(ends) > 30:
        return lightness(values) > ends.mean()
    hue = (light - dark - np.mean(light - dark)).astype(np.float32)  # blind to a pale middle
    return values @ hue > (light + dark) @ hue / 2
