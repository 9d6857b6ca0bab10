"""Several networks as one."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from lesionkit.train.networks.backbone import last_output


class Ensemble(nn.Module):
    """The mean of the members' logits."""

    def __init__(self, members: Iterable[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, images: Tensor) -> Tensor:
        return torch.stack([last_output(member(images)) for member in self.members]).mean(0)
