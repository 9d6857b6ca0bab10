"""The suitability network: a classifier, and a second opinion on whether a picture is skin at all."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.networks.backbone import backbone
from lesionkit.train.networks.pooled import Pooled
from lesionkit.train.recipe import Recipe


class Gate(nn.Module):
    """Gives the classifier's logits, then one for "not skin" from a copy of the backbone that never learns.

    Fine-tuning on skin and a few other pictures wears away what a backbone knows of everyday things.
    The fixed copy still tells a cat or a flower from skin, though it was shown neither.
    A smaller picture serves it.
    """

    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.classifier = Pooled(recipe, classes)
        self.fixed = backbone(recipe, features_only=True, out_indices=(4,)).requires_grad_(False).eval()
        (channels,) = self.fixed.feature_info.channels()
        self.opinion = nn.Sequential(nn.BatchNorm1d(channels), nn.Dropout(0.3), nn.Linear(channels, 1))

    def train(self, mode: bool = True) -> Gate:
        super().train(mode)
        self.fixed.eval()
        return self

    def forward(self, images: Tensor) -> Tensor:
        smaller = functional.interpolate(images, scale_factor=0.75, mode="bilinear")
        features = functional.normalize(self.fixed(smaller)[0].mean((2, 3)).float()) * 30
        return torch.cat([self.classifier(images), self.opinion(features).float()], dim=1)
