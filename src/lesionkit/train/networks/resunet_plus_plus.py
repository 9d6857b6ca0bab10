"""ResUNet++ (Jha et al. 2019): ResUNet with squeeze-and-excitation, attention and ASPP."""

from torch import Tensor, nn
from torch.nn import functional

from lesionkit.train.networks.resunet import Residual, Stem, activated, joined
from lesionkit.train.networks.unet import Head, convolution, descend, level_widths
from lesionkit.train.recipe import Recipe

_DILATIONS = (6, 12, 18)  # at full resolution, beside one convolution that has none


class SqueezeExcitation(nn.Module):
    """Weighs each channel by what the whole picture holds."""

    def __init__(self, width: int) -> None:
        super().__init__()
        squeezed = max(width // 8, 4)
        self.gate = nn.Sequential(
            nn.Linear(width, squeezed), nn.ReLU(), nn.Linear(squeezed, width), nn.Sigmoid()
        )

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features.mean((2, 3)))[..., None, None]


class Attention(nn.Module):
    """Weighs each place of the decoder's features by what they and the encoder's hold there."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_skip = activated(width // 2, width // 2, kernel=1)
        self.from_coarse = activated(width, width // 2, kernel=1)
        self.gate = nn.Sequential(activated(width // 2, 1, kernel=1), nn.Sigmoid())

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return coarse * self.gate(
            self.from_skip(functional.max_pool2d(skip, 3, 2, 1)) + self.from_coarse(coarse)
        )


class ASPP(nn.Module):
    """Atrous spatial pyramid pooling: the sum of convolutions with ever wider gaps."""

    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        # The gaps span the same share of the picture whatever the entry's stride.
        dilations = (1, *(-(-dilation // stride) for dilation in _DILATIONS))
        self.branches = nn.ModuleList(nn.Conv2d(width, width, 3, 1, d, d, bias=False) for d in dilations)
        self.merge = nn.Sequential(nn.BatchNorm2d(width), nn.ReLU(inplace=True), convolution(width, width, 1))

    def forward(self, features: Tensor) -> Tensor:
        first, *others = (branch(features) for branch in self.branches)
        return self.merge(sum(others, first))


class ResUNetPlusPlus(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        widths = level_widths(recipe)
        self.stem = nn.Sequential(Stem(recipe), SqueezeExcitation(widths[0]))
        self.encoders = nn.ModuleList(
            nn.Sequential(Residual(w // 2, w, stride=2), SqueezeExcitation(w)) for w in widths[1:]
        )
        self.bridge = ASPP(widths[-1], recipe.stride)
        self.attentions = nn.ModuleList(Attention(w) for w in widths[:0:-1])
        self.decoders = nn.ModuleList(Residual(3 * w, w) for w in widths[-2::-1])
        self.head = nn.Sequential(ASPP(widths[0], recipe.stride), Head(recipe))

    def forward(self, images: Tensor) -> Tensor:
        *skips, features = descend(self.stem(images), self.encoders)
        features = self.bridge(features)
        for attention, decoder, skip in zip(self.attentions, self.decoders, reversed(skips), strict=True):
            features = decoder(joined(attention(features, skip), skip))
        return self.head(features)
