"""A backbone with one logit for each class."""

from torch import Tensor, nn

from lesionkit.train.networks.backbone import backbone
from lesionkit.train.recipe import Recipe


class Pooled(nn.Module):
    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.backbone = backbone(recipe, num_classes=0)
        self.dropout = nn.Dropout(0.2)
        self.head = nn.Linear(self.backbone.head_hidden_size, classes)

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.dropout(self.backbone(images))).float()
