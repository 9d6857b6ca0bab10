"""Choosing one lesion among the regions of a map."""

import cv2
import numpy as np

from lesionkit.photo.geometry import Mask, Points

_RIVAL_SHARE = 0.12  # of the chosen region's area, from which another region counts as a lesion


def choose_region(mask: Mask, point: Points | None = None) -> tuple[Mask, Mask]:
    """The region nearest `point`, or else the main one; and the others that are large enough to matter.

    The main one is the largest, with a region in the middle counting three times one in a corner, since
    the photographer aims at the lesion.
    """
    if cv2.connectedComponents(pixels := mask.astype(np.uint8))[0] <= 2:  # far quicker than with statistics
        return mask, np.zeros_like(mask)
    _, labels, stats, centres = cv2.connectedComponentsWithStats(pixels)
    areas = stats[1:, cv2.CC_STAT_AREA]
    if point is None:
        off_centre = np.square(2 * centres[1:] / mask.shape[::-1] - 1).sum(axis=1)
        chosen = 1 + int(np.argmax(areas / (1 + off_centre)))
    else:
        rows, columns = np.nonzero(mask)
        nearest = np.argmin(np.hypot(columns + 0.5 - point[0], rows + 0.5 - point[1]))
        chosen = int(labels[rows[nearest], columns[nearest]])
    rivals = np.concatenate([[False], areas >= _RIVAL_SHARE * areas[chosen - 1]])
    rivals[chosen] = False
    return labels == chosen, rivals[np.asarray(labels, np.int32)]
