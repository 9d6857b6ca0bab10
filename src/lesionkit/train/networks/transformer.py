"""A vision transformer with one logit for each class, cut down so that a CPU can train it."""

import torch
from timm.models.vision_transformer import Attention, VisionTransformer
from torch import Tensor, nn

from lesionkit.errors import InputError
from lesionkit.train.networks.backbone import backbone
from lesionkit.train.recipe import Recipe


class Transformer(nn.Module):
    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.backbone = model = backbone(
            recipe, num_classes=0, img_size=recipe.size[::-1], patch_drop_rate=recipe.patch_dropout
        )
        if not isinstance(model, VisionTransformer):
            raise InputError(f"The recipe's backbone {recipe.backbone!r} is not a plain vision transformer.")
        if recipe.size[0] % (patch := model.patch_embed.patch_size[0]):
            raise InputError(f"The recipe's size must be a multiple of the backbone's patch, {patch}.")
        if max(recipe.blocks, recipe.frozen_blocks) > len(model.blocks):
            raise InputError(f"The recipe's backbone has only {len(model.blocks)} blocks.")
        model.blocks = model.blocks[: recipe.blocks or None]
        if recipe.frozen_blocks:
            model.requires_grad_(False)
            model.blocks[recipe.frozen_blocks :].requires_grad_(True)
            model.norm.requires_grad_(True)
        for module in model.modules():
            if isinstance(module, Attention):
                # On a CPU, the fused kernel makes a training step a quarter longer.
                module.fused_attn = False  # type: ignore[misc]
        self.head = nn.Linear(2 * model.embed_dim, classes)
        # A large random head would undo the pretrained features in the first steps.
        nn.init.normal_(self.head.weight, std=0.001)

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.backbone.forward_features(images)
        patches = tokens[:, self.backbone.num_prefix_tokens :].mean(1, keepdim=True)
        return self.head(torch.cat([tokens[:, :1], patches], dim=2))[:, 0].float()
