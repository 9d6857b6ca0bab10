"""A classifier in which each patch's share of the answer is known exactly."""

from torch import Tensor, nn

from lesionkit.train.networks.backbone import backbone
from lesionkit.train.networks.transformer import trunk
from lesionkit.train.recipe import Recipe


class Attentive(nn.Module):
    """Each patch weighted by how much it matters; their mean, the embedding; and one linear layer on that.

    The patches are a vision transformer's tokens, or the cells of any other backbone's last map.
    """

    outputs = ("patches", "patch_logits", "embedding", "logits")

    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        self.backbone = (
            trunk(recipe) if "vit" in recipe.backbone.split("_") else backbone(recipe, num_classes=0)
        )
        self.attention = nn.Linear(self.backbone.num_features, 1, bias=False)
        self.head = nn.Linear(self.backbone.num_features, classes)
        for layer in (self.attention, self.head):
            nn.init.normal_(layer.weight, std=0.001)

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        found = self.backbone.forward_features(images)
        tokens = found.flatten(2).mT if found.ndim == 4 else found[:, self.backbone.num_prefix_tokens :]
        patches = tokens * (self.attention(tokens).softmax(1) * tokens.shape[1])
        embedding = patches.mean(1)
        if not self.training:  # In training, some may have been left out.
            patches = patches.unflatten(1, (round(tokens.shape[1] ** 0.5), -1))
        return patches, self.head(patches), embedding, self.head(embedding).float()
