"""An exported model's weights, put back into a torch network by their names."""

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from lesionkit.errors import InputError
from lesionkit.models.model import Model
from lesionkit.train.checkpoint import widened
from lesionkit.train.weights import FOLDED_SHIFT, stored_weights


def own_weights(network: nn.Module) -> dict[str, Tensor]:
    """All that an export keeps under its name: the state, less that of the batch normalisations."""
    norms = {name for name, module in network.named_modules() if isinstance(module, nn.BatchNorm2d)}
    return {name: v for name, v in network.state_dict().items() if name.rpartition(".")[0] not in norms}


@torch.no_grad()
def load_weights(network: nn.Module, model: Model, pictures: np.ndarray) -> None:
    """Make `network` compute what `model` does, ready to learn from pictures like these."""

    def mismatch(why: str) -> InputError:
        return InputError(f"{model.path} is not the network that the recipe describes: {why}.")

    wanted = own_weights(network)
    found = stored_weights(onnx.load(model.path).graph)
    stored = widened({name: torch.from_numpy(values.copy()) for name, values in found.items()}, wanted)
    for name, tensor in wanted.items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise mismatch(f"it has no {name} of shape {tuple(tensor.shape)}")
    network.load_state_dict(stored, strict=False)
    if any(isinstance(module, nn.BatchNorm2d) for module in network.modules()):
        _unfold_norms(network, stored, pictures)
    expected = model.run(pictures[:1])
    output = network.eval()(torch.from_numpy(pictures[:1])).numpy()[:, : expected.shape[1]]
    # A quantised model also rounds what passes between its layers.
    slack = 0.15 * float(np.ptp(expected)) if model.card.recipe.get("quantise") else 0.0
    if output.shape != expected.shape or not np.allclose(output, expected, rtol=0.02, atol=0.05 + slack):
        raise mismatch("with the same weights, it answers differently")


def _unfold_norms(network: nn.Module, stored: dict[str, Tensor], pictures: np.ndarray) -> None:
    """The export folds a batch normalisation into the convolution before it, and keeps only their shift.

    Here that convolution keeps the folded filters, and the normalisation takes the statistics of `pictures`
    with the scale and shift that undo them. So training, which normalises by the batch, starts unchanged.
    """
    names = {module: name for name, module in network.named_modules()}
    last: list[nn.Conv2d] = []

    def unfold(norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
        assert norm.running_mean is not None and norm.running_var is not None
        mean, variance = inputs[0].mean((0, 2, 3)), inputs[0].var((0, 2, 3), correction=0)
        scale, shift = torch.ones_like(mean), torch.zeros_like(mean)
        if f"{names[norm]}.running_var" in stored:
            scale = norm.weight / (norm.running_var + norm.eps).sqrt()
            shift = norm.bias - scale * norm.running_mean
        elif last and last[-1].bias is None:
            shift = stored.get(f"{names[last[-1]]}.weight{FOLDED_SHIFT}", shift)
        norm.weight.copy_(scale * (variance + norm.eps).sqrt())
        norm.bias.copy_(scale * mean + shift)
        norm.running_mean.copy_(mean)
        norm.running_var.copy_(variance)

    hooks = [
        module.register_forward_pre_hook(
            unfold if isinstance(module, nn.BatchNorm2d) else lambda m, _: last.append(m)
        )
        for module in names
        if isinstance(module, nn.BatchNorm2d | nn.Conv2d)
    ]
    network.eval()(torch.from_numpy(pictures))
    for hook in hooks:
        hook.remove()
