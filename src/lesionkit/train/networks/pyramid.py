"""The default outline network: a feature pyramid on a mobile backbone."""

from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.networks.backbone import backbone
from lesionkit.train.recipe import Recipe


def _block(inputs: int, outputs: int, kernel: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Pyramid(nn.Module):
    """Merges the features at strides 32 down to 4, under a term that has seen the whole picture."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.backbone = backbone(recipe, features_only=True, out_indices=(-4, -3, -2, -1))
        channels = self.backbone.feature_info.channels()
        # The finest level has most of the pixels, and needs few channels to place an edge.
        widths = [recipe.width // 2, recipe.width, recipe.width, recipe.width]
        self.context = nn.Conv2d(channels[-1], widths[-1], 1)
        self.lateral = nn.ModuleList(_block(c, w, 1) for c, w in zip(channels, widths, strict=True))
        outputs = [widths[0], *widths[:-1]]
        self.merge = nn.ModuleList(_block(w, o, 3) for w, o in zip(widths, outputs, strict=True))
        self.head = nn.Conv2d(widths[0], 1, 1)

    def forward(self, images: Tensor) -> Tensor:
        features = self.backbone(images)
        merged = self.context(features[-1].mean((2, 3), keepdim=True))
        for level in reversed(range(len(features))):
            merged = self.merge[level](merged + self.lateral[level](features[level]))
            if level:
                merged = functional.interpolate(merged, scale_factor=2.0, mode="bilinear")
        return functional.interpolate(self.head(merged).float(), scale_factor=4.0, mode="bilinear")
