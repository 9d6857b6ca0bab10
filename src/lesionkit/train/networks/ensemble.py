"""Several networks as one."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.networks.attentive import Attentive
from lesionkit.train.networks.backbone import last_output


class Ensemble(nn.Module):
    """The mean of the members' logits. Attentive members also give their features, side by side."""

    def __init__(self, members: Iterable[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        attentive = all(isinstance(member, Attentive) for member in self.members)
        self.outputs = Attentive.outputs if attentive else ("logits",)

    def forward(self, images: Tensor) -> Tensor | tuple[Tensor, ...]:
        answers = [member(images) for member in self.members]
        logits = torch.stack([last_output(answer) for answer in answers]).mean(0)
        if len(self.outputs) == 1:
            return logits
        patches, shares, embeddings, _ = zip(*answers, strict=True)
        return (
            torch.cat(_alike(patches), 3),
            torch.stack(_alike(shares)).mean(0),
            torch.cat(embeddings, 1),
            logits,
        )


def _alike(grids: Sequence[Tensor]) -> list[Tensor]:
    """Each grid with as many cells as the finest."""
    side = max(grid.shape[1] for grid in grids)
    return [functional.interpolate(grid.movedim(3, 1), (side, side)).movedim(1, 3) for grid in grids]
