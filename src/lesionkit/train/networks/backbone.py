"""Pretrained backbones, and the wrapper that lets a network take RGB bytes."""

import logging
from typing import Any

import timm
import torch
from torch import Tensor, nn

from lesionkit.errors import InputError
from lesionkit.train.recipe import Recipe

NORMALISATION = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


def backbone(recipe: Recipe, **options: Any) -> Any:
    """The recipe's network from timm. Keep it in an attribute named `backbone`, for `backbone_rate`."""
    if not timm.is_model(recipe.backbone):
        raise InputError(f"The recipe's backbone {recipe.backbone!r} is not a model of timm.")
    logging.getLogger("timm").setLevel(logging.ERROR)  # It warns of the head that a feature network drops.
    unsuited = f"The recipe's backbone {recipe.backbone!r} does not suit this network"
    if recipe.drop_path:
        options["drop_path_rate"] = recipe.drop_path
    try:
        model = timm.create_model(recipe.backbone, pretrained=recipe.pretrained, **options)
    except (RuntimeError, AssertionError, IndexError, TypeError) as error:
        raise InputError(f"{unsuited}: {error}") from error
    except OSError as error:
        raise InputError(
            f"The pretrained weights of {recipe.backbone} could not be downloaded: {error}"
        ) from error
    if options.get("features_only"):
        strides = model.feature_info.reduction()
        if strides != [2, 4, 8, 16, 32][-len(strides) :]:
            raise InputError(f"{unsuited}: its features do not halve in size down to a 32nd.")
    if recipe.frozen_blocks:
        _freeze(model, recipe.frozen_blocks)
    return model


def _freeze(model: nn.Module, count: int) -> None:
    """Fix everything from the input to the end of the first blocks, which then need no backward pass."""
    blocks = getattr(model, "blocks", ())
    if count > len(blocks):
        raise InputError(f"The recipe's backbone has only {len(blocks)} blocks to freeze.")
    *_, last = blocks[count - 1].parameters()
    for parameter in model.parameters():
        parameter.requires_grad_(False)
        if parameter is last:
            break


class FromBytes(nn.Module):
    """Normalises inside the graph, so that training and inference cannot differ in it.

    Of a network with several outputs it gives the last, the logits, unless asked for `every_output`.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, network: nn.Module, every_output: bool = False) -> None:
        super().__init__()
        self.network, self.every_output = network, every_output
        for name, values in NORMALISATION.items():
            self.register_buffer(name, 255 * torch.tensor(values).view(3, 1, 1), persistent=False)

    def forward(self, pixels: Tensor) -> Any:
        output = self.network((pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std)
        return output if self.every_output else last_output(output)


def last_output(output: Tensor | tuple[Tensor, ...]) -> Tensor:
    return output[-1] if isinstance(output, tuple) else output
