"""ResUNet (Zhang et al. 2018): a UNet of pre-activated residual units."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.networks.unet import Head, descend, entry, level_widths
from lesionkit.train.recipe import Recipe


def activated(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    """Batch normalisation and ReLU, then a convolution."""
    return nn.Sequential(
        nn.BatchNorm2d(inputs),
        nn.ReLU(inplace=True),
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
    )


def joined(coarse: Tensor, skip: Tensor) -> Tensor:
    return torch.cat([functional.interpolate(coarse, scale_factor=2.0), skip], dim=1)


class Stem(nn.Module):
    """The first residual unit, whose input needs no activation."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.body = nn.Sequential(
            entry(recipe), nn.Conv2d(recipe.width, recipe.width, 3, padding=1, bias=False)
        )
        self.shortcut = nn.Conv2d(3, recipe.width, recipe.stride, recipe.stride, bias=False)

    def forward(self, images: Tensor) -> Tensor:
        return self.body(images) + self.shortcut(images)


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(activated(inputs, outputs, stride), activated(outputs, outputs))
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        return self.body(features) + self.shortcut(features)


class ResUNet(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        widths = level_widths(recipe)
        self.stem = Stem(recipe)
        self.encoders = nn.ModuleList(Residual(w // 2, w, stride=2) for w in widths[1:])
        self.decoders = nn.ModuleList(Residual(3 * w, w) for w in widths[-2::-1])
        self.head = Head(recipe)

    def forward(self, images: Tensor) -> Tensor:
        *skips, features = descend(self.stem(images), self.encoders)
        for decoder in self.decoders:
            features = decoder(joined(features, skips.pop()))
        return self.head(features)
