"""Values laid over a part of a photo."""

from dataclasses import dataclass

import cv2
import numpy as np

from lesionkit.photo.geometry import Box, Size


@dataclass(frozen=True, eq=False)
class Grid:
    """`values` are rows by columns of cells that together cover `box`."""

    values: np.ndarray
    box: Box

    def over(self, box: Box, size: Size) -> np.ndarray:
        """Interpolated at each pixel of a picture of `box` that has that size. Zero outside the grid."""
        cell = np.divide((self.box.width, self.box.height), self.values.shape[1::-1])
        step = np.divide((box.width, box.height), size)
        first = (
            np.subtract(box[:2], self.box[:2]) + step / 2
        )  # the first pixel's centre, from the grid's corner
        matrix = np.column_stack([np.diag(step / cell), first / cell - 0.5])
        values = self.values if self.values.dtype == np.uint8 else self.values.astype(np.float32)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        spread = np.asarray(
            cv2.warpAffine(values, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        )
        x, y = (first[axis] + step[axis] * np.arange(size[axis]) for axis in (0, 1))
        spread[(y < 0) | (y > self.box.height)] = 0
        spread[:, (x < 0) | (x > self.box.width)] = 0
        return spread
