"""YOLOv3 (Redmon and Farhadi 2018): three scales with three anchors each, on any backbone."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.photo.geometry import Size
from lesionkit.train.networks.backbone import backbone
from lesionkit.train.recipe import Recipe

STRIDES = (8, 16, 32)
ANCHORS_PER_SCALE = 3
ANCHORS = len(STRIDES) * ANCHORS_PER_SCALE


class Yolo(nn.Module):
    """Gives a row for each anchor of each cell, from the finest scale to the coarsest.

    A row holds the box's centre, width and height as shares of the image, then the logits of objectness
    and of each class. In training it ends with its row of `anchor_grid`, which the loss needs.
    `depth` is the pairs of convolutions at each scale. YOLOv3 has 2, at a width of 512.
    """

    grid: Tensor

    def __init__(self, recipe: Recipe, anchors: np.ndarray, classes: int, depth: int) -> None:
        super().__init__()
        self.backbone = backbone(recipe, features_only=True, out_indices=(-3, -2, -1))
        fine, middle, coarse = self.backbone.feature_info.channels()
        whole, half, quarter = (max(recipe.width // share, 1) for share in (1, 2, 4))
        shapes = ((coarse, whole), (middle + half, half), (fine + quarter, quarter))
        self.scales = nn.ModuleList(_Scale(inputs, width, classes, depth) for inputs, width in shapes)
        self.routes = nn.ModuleList([_block(whole, half, 1), _block(half, quarter, 1)])
        self.register_buffer("grid", anchor_grid(anchors, recipe.size), persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        *finer, coarsest = self.backbone(images)
        trunk, rows = self.scales[0](coarsest)
        for level, features in enumerate(reversed(finer)):
            above = functional.interpolate(self.routes[level](trunk), scale_factor=2.0)
            trunk, more = self.scales[level + 1](torch.cat([features, above], dim=1))
            rows = torch.cat([more, rows], dim=1)
        corner, cell, anchor = self.grid.split(2, dim=1)
        centre = corner + cell * rows[..., :2].sigmoid()
        columns = [centre, anchor * rows[..., 2:4].clamp(-8, 8).exp(), rows[..., 4:]]
        return torch.cat(
            [*columns, self.grid.expand(len(rows), -1, -1)] if self.training else columns, dim=-1
        )


def anchor_grid(anchors: np.ndarray, size: Size) -> Tensor:
    """For each row of the output: its cell's left and top, the cell's size, and the anchor's size."""
    rows = []
    for stride, own in zip(STRIDES, anchors.reshape(-1, ANCHORS_PER_SCALE, 2).tolist(), strict=True):
        across, down = size[0] // stride, size[1] // stride
        cells = ((x / across, y / down, 1 / across, 1 / down) for y in range(down) for x in range(across))
        rows += [(*cell, *anchor) for cell in cells for anchor in own]
    return torch.tensor(rows)


def cluster_anchors(sizes: np.ndarray) -> np.ndarray:
    """Nine widths and heights, small to large, by k-means on boxes' sizes with 1 − IoU as the distance."""
    sizes = sizes[sizes.prod(axis=1).argsort()]
    anchors = sizes[((np.arange(ANCHORS) + 0.5) / ANCHORS * len(sizes)).astype(int)]
    for _ in range(50):
        shared = np.minimum(sizes[:, None], anchors).prod(axis=2)
        nearest = (shared / (sizes.prod(axis=1)[:, None] + anchors.prod(axis=1) - shared)).argmax(axis=1)
        for index in np.unique(nearest):
            anchors[index] = sizes[nearest == index].mean(axis=0)
    return anchors[anchors.prod(axis=1).argsort()]


class _Scale(nn.Module):
    """One scale's convolutions, and its (classes + 5) × 3 filters."""

    def __init__(self, inputs: int, width: int, classes: int, depth: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(_block(inputs, width, 1))
        for _ in range(depth):
            self.trunk.extend([_block(width, 2 * width, 3), _block(2 * width, width, 1)])
        self.spread = _block(width, 2 * width, 3)
        self.columns = classes + 5
        self.head = nn.Conv2d(2 * width, self.columns * ANCHORS_PER_SCALE, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        # Nearly every cell is empty. Starting from that spares the backbone a large first gradient.
        self.head.bias = nn.Parameter(-6.0 * (torch.arange(self.head.out_channels) % self.columns == 4))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        trunk = self.trunk(features)
        filters = self.head(self.spread(trunk)).float()
        return trunk, filters.permute(0, 2, 3, 1).reshape(len(filters), -1, self.columns)


def _block(inputs: int, outputs: int, kernel: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.LeakyReLU(0.1, inplace=True),
    )
