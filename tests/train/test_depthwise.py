import copy

import pytest
import torch
from torch import nn

from lesionkit.train.depthwise import FixedDepthwise, fix_depthwise


@pytest.mark.parametrize("kernel", [3, 5])
@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("shape", [(8, 12), (7, 9)])
def test_it_gives_the_output_and_gradient_of_torchs_own_convolution(kernel, stride, shape):
    torch.manual_seed(0)
    plain = nn.Sequential(nn.Conv2d(4, 4, kernel, stride, kernel // 2, groups=4, bias=False))
    fixed = copy.deepcopy(plain)
    fix_depthwise(fixed)
    assert isinstance(fixed[0], FixedDepthwise)
    assert fixed.state_dict().keys() == plain.state_dict().keys()
    features = torch.randn(2, 4, *shape, requires_grad=True)
    torch.testing.assert_close(fixed(features), plain(features))
    gradients = [
        torch.autograd.grad(network(features).square().sum(), features) for network in (fixed, plain)
    ]
    torch.testing.assert_close(*gradients)
