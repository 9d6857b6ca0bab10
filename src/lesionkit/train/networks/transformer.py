"""Vision transformers, cut down so that a CPU can train them: to classify, and to outline."""

from typing import Any

import torch
from timm.models.vision_transformer import Attention, VisionTransformer
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.errors import InputError
from lesionkit.train.networks.backbone import backbone
from lesionkit.train.recipe import Recipe


def trunk(recipe: Recipe, spacing_px: int | None = None) -> VisionTransformer:
    """With `spacing_px`, it has a patch for every so many pixels of the recipe's size."""
    model = backbone(recipe, num_classes=0, img_size=recipe.size[::-1], patch_drop_rate=recipe.patch_dropout)
    if not isinstance(model, VisionTransformer):
        raise InputError(f"The recipe's backbone {recipe.backbone!r} is not a plain vision transformer.")
    patch = model.patch_embed.patch_size[0]
    if spacing_px:
        width, height = (side // spacing_px * patch for side in recipe.size)
        model = backbone(recipe, num_classes=0, img_size=(height, width))
    elif recipe.size[0] % patch:
        raise InputError(f"The recipe's size must be a multiple of the backbone's patch, {patch}.")
    if recipe.blocks > len(model.blocks):
        raise InputError(f"The recipe's backbone has only {len(model.blocks)} blocks.")
    model.blocks = model.blocks[: recipe.blocks or None]
    for module in model.modules():
        if isinstance(module, Attention):
            # On a CPU, the fused kernel makes a training step a quarter longer.
            module.fused_attn = torch.cuda.is_available()
    return model


class Transformer(nn.Module):
    """One logit for each class, from the class token and the mean of the patches."""

    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.backbone = model = trunk(recipe)
        self.head = nn.Linear(2 * model.embed_dim, classes)
        # A large random head would undo the pretrained features in the first steps.
        nn.init.normal_(self.head.weight, std=0.001)

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.backbone.forward_features(images)
        patches = tokens[:, self.backbone.num_prefix_tokens :].mean(1, keepdim=True)
        return self.head(torch.cat([tokens[:, :1], patches], dim=2))[:, 0].float()


class PatchOutline(nn.Module):
    """A map from the patches of the middle and the last block. Any picture is resized to one grid of them."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.backbone = trunk(recipe, spacing_px=16)
        width = recipe.width
        self.mix = nn.Conv2d(2 * self.backbone.embed_dim, 2 * width, 1)
        self.head = nn.Sequential(
            nn.GELU(),
            nn.Conv2d(2 * width, 2 * width, 3, padding=1),
            nn.GELU(),
            nn.Upsample(scale_factor=2.0, mode="bilinear"),
            nn.Conv2d(2 * width, 4, 3, padding=1),
            nn.PixelShuffle(2),
        )

    def forward(self, images: Tensor) -> Tensor:
        fitted = functional.interpolate(images, self.backbone.patch_embed.img_size, mode="bilinear")
        depth = len(self.backbone.blocks)
        taps: Any = self.backbone.forward_intermediates(
            fitted, [(depth - 1) // 2, depth - 1], norm=True, intermediates_only=True
        )
        logits = self.head(self.mix(torch.cat([taps[0], taps[-1]], dim=1))).float()
        return functional.interpolate(logits, images.shape[2:], mode="bilinear")
