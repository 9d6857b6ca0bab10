"""The first pass of Banerjee et al. 2020: keep the 4×4 blocks whose minimum spanning tree is light."""

from itertools import combinations

import numpy as np

from lesionkit.photo.geometry import Box, Mask
from lesionkit.segment.ellipse import ellipse_radius

BLOCK_PX = 4
SQUARENESS = 3  # of the box's rounded corners; fitted on the ISIC 2017 validation split and held-out images

_EDGES = list(combinations(range(BLOCK_PX), 2))
# Three edges span four vertices unless they form a triangle, which leaves one out. That makes 16 trees.
_TREES = np.array(
    [tree for tree in combinations(range(6), 3) if len({v for edge in tree for v in _EDGES[edge]}) == 4]
)


def tree_weights(grey: np.ndarray) -> np.ndarray:
    """W for each whole 4×4 block, read as the adjacency matrix of a graph of four vertices.

    The diagonal is dropped, and of the two entries for a pair the smaller is kept.
    """
    height, width = (side - side % BLOCK_PX for side in grey.shape)

    def entry(row: int, column: int) -> np.ndarray:
        return grey[row:height:BLOCK_PX, column:width:BLOCK_PX]

    edges = np.array([np.minimum(entry(a, b), entry(b, a)) for a, b in _EDGES], np.int16)
    return edges[_TREES].sum(axis=1, dtype=np.int16).min(axis=0)


def first_pass(weights: np.ndarray, box: Box) -> Mask:
    """The blocks in `box` (in pixels) less its corners with W ≤ T, the median W of the skin around them."""
    near = ellipse_radius(weights.shape, Box(*(edge / BLOCK_PX for edge in box)), SQUARENESS) <= 1
    return near if near.all() else near & (weights <= np.median(weights[~near]))
