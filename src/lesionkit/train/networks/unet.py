"""UNet (Ronneberger et al. 2015), and the frame that its two descendants share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.recipe import Recipe


def convolution(inputs: int, outputs: int, kernel: int = 3, dilation: int = 1) -> nn.Module:
    """Convolution, batch normalisation and ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=dilation * (kernel // 2), dilation=dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


def level_widths(recipe: Recipe) -> list[int]:
    """The channels of each level, from the finest to the bridge."""
    return [recipe.width * 2**level for level in range(recipe.halvings + 1)]


def entry(recipe: Recipe) -> nn.Module:
    """The first convolution. At a `stride` above 1 it leaves out the costly levels of full resolution."""
    kernel, padding = (3, 1) if recipe.stride == 1 else (recipe.stride, 0)
    return nn.Sequential(
        nn.Conv2d(3, recipe.width, kernel, recipe.stride, padding, bias=False),
        nn.BatchNorm2d(recipe.width),
        nn.ReLU(inplace=True),
    )


def descend(features: Tensor, encoders: nn.ModuleList) -> list[Tensor]:
    """The features of each level, from these to the coarsest."""
    levels = [features]
    for encoder in encoders:
        levels.append(encoder(levels[-1]))
    return levels


class Head(nn.Conv2d):
    """One logit for each pixel of the input."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe.width, 1, 1)
        self.enlargement = float(recipe.stride)

    def forward(self, features: Tensor) -> Tensor:
        logits = super().forward(features).float()
        return functional.interpolate(logits, scale_factor=self.enlargement, mode="bilinear")


class UNet(nn.Module):
    """Two convolutions a level, max pooling on the way down, and up-convolutions on the way back."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        widths = level_widths(recipe)
        self.stem = nn.Sequential(entry(recipe), convolution(widths[0], widths[0]))
        self.encoders = nn.ModuleList(
            nn.Sequential(nn.MaxPool2d(2), convolution(w // 2, w), convolution(w, w)) for w in widths[1:]
        )
        self.ups = nn.ModuleList(nn.ConvTranspose2d(2 * w, w, 2, 2) for w in widths[-2::-1])
        self.decoders = nn.ModuleList(
            nn.Sequential(convolution(2 * w, w), convolution(w, w)) for w in widths[-2::-1]
        )
        self.head = Head(recipe)

    def forward(self, images: Tensor) -> Tensor:
        *skips, features = descend(self.stem(images), self.encoders)
        for up, decoder in zip(self.ups, self.decoders, strict=True):
            features = decoder(torch.cat([up(features), skips.pop()], dim=1))
        return self.head(features)
