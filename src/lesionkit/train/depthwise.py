"""Keep a backbone's pretrained depthwise filters fixed, which makes bfloat16 training on a CPU fast.

oneDNN has quick bfloat16 kernels for a depthwise convolution's forward pass, but not for its weight
gradient, nor for its input gradient at stride 2; those two take most of a MobileNet's training step.
Fixed filters need no weight gradient, and their input gradient is itself a forward convolution.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _Convolve(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, filters: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(filters)
        ctx.stride, ctx.shape = stride, features.shape
        return functional.conv2d(features, filters, None, stride, filters.shape[-1] // 2, 1, len(filters))

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        (filters,) = ctx.saved_tensors
        if ctx.stride > 1:
            spread = torch.empty(
                ctx.shape, dtype=gradient.dtype, device=gradient.device, memory_format=torch.channels_last
            ).zero_()
            spread[:, :, :: ctx.stride, :: ctx.stride] = gradient
            gradient = spread
        flipped = filters.flip(2, 3)
        return (
            functional.conv2d(gradient, flipped, None, 1, filters.shape[-1] // 2, 1, len(filters)),
            None,
            None,
        )


class FixedDepthwise(nn.Module):
    """A depthwise convolution that does not learn. It keeps the original's state dictionary."""

    weight: Tensor

    def __init__(self, original: nn.Conv2d) -> None:
        super().__init__()
        self.register_buffer("weight", original.weight.detach())
        self.stride = original.stride[0]

    def forward(self, features: Tensor) -> Tensor:
        return _Convolve.apply(features, self.weight.to(features.dtype), self.stride)


def fix_depthwise(network: nn.Module) -> None:
    """Replace each plain depthwise convolution of `network` with a fixed one."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if (
                type(child) is nn.Conv2d
                and child.groups == child.in_channels == child.out_channels > 1
                and child.bias is None
                and child.dilation == (1, 1)
                and child.padding == (child.kernel_size[0] // 2,) * 2
            ):
                setattr(parent, name, FixedDepthwise(child))
