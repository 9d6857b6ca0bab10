"""The contract that every network meets."""

import copy
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from made_data import lesion

from lesionkit.errors import InputError
from lesionkit.gate.suitability import READINGS
from lesionkit.models.card import Card
from lesionkit.models.model import Model
from lesionkit.train.export import export
from lesionkit.train.fine_tune import load_weights, own_weights
from lesionkit.train.loop import runner
from lesionkit.train.networks.attentive import Attentive
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.networks.ensemble import Ensemble
from lesionkit.train.networks.gate import Gate
from lesionkit.train.networks.pooled import Pooled
from lesionkit.train.networks.pyramid import Pyramid
from lesionkit.train.networks.transformer import PatchOutline, Transformer
from lesionkit.train.networks.yolo import Yolo
from lesionkit.train.recipe import Recipe, read_recipe
from lesionkit.train.run import make_task
from lesionkit.train.tasks.detection import mask_boxes
from lesionkit.train.tasks.outline import NETWORKS

RECIPE = Recipe(
    "small",
    "outline",
    (96, 64),
    backbone="test_efficientnet",
    pretrained=False,
    width=8,
    halvings=2,
    stride=2,
)
PIXELS, MASKS = (
    np.stack([cv2.resize(plane.astype(np.uint8), RECIPE.size) for plane in planes])
    for planes in zip(*map(lesion, range(4)), strict=True)
)
LABELS = np.array([0, 1, 0, 1])
DIAGNOSED = [np.eye(8, dtype=bool)[LABELS], np.zeros((4, 8), "f4")]

# For each network: its task, how it is built, its targets and the shape of its output.
CONTRACTS = {
    **{name: ("outline", build, [255 * MASKS[:, None]], (1, 64, 96)) for name, build in NETWORKS.items()},
    "pyramid": (
        "outline",
        lambda recipe: Pyramid(replace(recipe, width=32)),
        [255 * MASKS[:, None]],
        (1, 64, 96),
    ),
    "patches": (
        "outline",
        lambda recipe: PatchOutline(replace(recipe, backbone="test_vit", blocks=2)),
        [255 * MASKS[:, None]],
        (1, 64, 96),
    ),
    "pooled": ("diagnosis", lambda recipe: Pooled(recipe, 8), DIAGNOSED, (8,)),
    "transformer": (
        "diagnosis",
        lambda recipe: Transformer(replace(recipe, backbone="test_vit", blocks=2), 8),
        DIAGNOSED,
        (8,),
    ),
    "gate": (
        "suitability",
        lambda recipe: Gate(recipe, len(READINGS) - 1),
        [LABELS, np.zeros((4, 6), "f4"), LABELS > 0],
        (len(READINGS),),
    ),
    "yolo": (
        "detection",
        lambda recipe: Yolo(replace(recipe, width=32), np.linspace((0.1, 0.1), (0.9, 0.9), 9), 2, 1),
        [np.stack([mask_boxes(255 * mask) for mask in MASKS]), LABELS.astype(np.float32)],
        (3 * (8 * 12 + 4 * 6 + 2 * 3), 7),
    ),
}


def built(name):
    torch.manual_seed(0)
    return FromBytes(CONTRACTS[name][1](RECIPE))


def loss_of(name, network):
    task, _, targets, _ = CONTRACTS[name]
    output = network.train()(torch.from_numpy(PIXELS))
    return make_task(replace(RECIPE, task=task, network=name, size=(64, 64))).loss(
        output, *map(torch.from_numpy, targets)
    )


@pytest.fixture(scope="module", params=CONTRACTS)
def trained(request, tmp_path_factory):
    """The name, the network after 50 steps on four pictures, its losses, and its export."""
    name, losses = request.param, []
    network = built(name)
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(50):
        optimizer.zero_grad()
        losses.append(loss_of(name, network))
        losses[-1].backward()
        optimizer.step()
    path = tmp_path_factory.mktemp("network") / "small.onnx"
    export(network, Card(name, CONTRACTS[name][0], RECIPE.size), path)
    return name, network, [loss.item() for loss in losses], Model(path)


@pytest.mark.parametrize("name", CONTRACTS)
def test_it_gives_its_shape_and_judges_each_picture_alone(name):
    run = runner(built(name).eval())
    assert run(PIXELS).shape == (4, *CONTRACTS[name][3])
    np.testing.assert_allclose(run(PIXELS)[2:3], run(PIXELS[2:3]), atol=1e-4)


@pytest.mark.parametrize("name", CONTRACTS)
def test_every_parameter_gets_a_gradient(name):
    network = built(name)
    loss_of(name, network).backward()
    learning = [p for p in network.parameters() if p.requires_grad]
    assert all(p.grad is not None and p.grad.isfinite().all() for p in learning)
    assert all(p.grad.any() for p in learning if p.ndim == 4)


def test_it_learns_a_few_pictures(trained):
    losses = trained[2]
    assert losses[-1] < losses[0] / 3


def test_its_export_computes_the_same(trained):
    name, network, _, model = trained
    pictures = [PIXELS[:1]]
    if CONTRACTS[name][0] == "outline":  # These follow the photo's shape.
        pictures += [PIXELS[1:2, 16:48], np.tile(PIXELS[2:3], (1, 2, 1, 1))]
    for picture in pictures:
        expected = runner(network.eval())(picture)
        assert np.ptp(expected) > 1
        np.testing.assert_allclose(model.run(picture), expected, rtol=0.01, atol=0.03)


@pytest.mark.parametrize("trained", [*NETWORKS, "pooled", "transformer"], indirect=True)
def test_fine_tuning_starts_from_what_the_export_computes(trained):
    name, network, _, model = trained
    again = built(name)
    load_weights(again, model, PIXELS)
    training = copy.deepcopy(again).train()
    for module in training.modules():
        if isinstance(module, torch.nn.Dropout):
            module.eval()
    for loaded in (again, training):
        np.testing.assert_allclose(
            runner(loaded)(PIXELS), runner(network.eval())(PIXELS), rtol=0.01, atol=0.05
        )


def test_a_quantised_export_computes_nearly_the_same_and_gives_each_weight_back_by_name(tmp_path):
    def ensemble(*backbones):
        recipes = (replace(RECIPE, size=(64, 64), backbone=name, blocks=2) for name in backbones)
        return FromBytes(Ensemble(Attentive(recipe, 8) for recipe in recipes)).eval()

    torch.manual_seed(0)
    network, again = (ensemble("test_vit", "test_convnext") for _ in range(2))
    for weight in own_weights(network).values():
        weight += 0.1 * torch.randn_like(weight)
    export(network, Card("x", "diagnosis", (64, 64), recipe={"quantise": True}), tmp_path / "whole.onnx")
    model, pictures = Model(tmp_path / "whole.onnx"), PIXELS[:1, :, :64].copy()
    assert b"MatMulInteger" in model.path.read_bytes()
    np.testing.assert_allclose(model.run(pictures), runner(network)(pictures), atol=0.1)
    load_weights(again, model, pictures)
    torch.testing.assert_close(own_weights(again), own_weights(network), rtol=0, atol=0.01)
    with pytest.raises(InputError, match=r"has no network\.members\.0\.backbone"):
        load_weights(ensemble("test_convnext", "test_vit"), model, pictures)


@pytest.mark.parametrize(("name", "millions"), [("unet", 31.0), ("resunet", 8.2), ("resunet++", 4.6)])
def test_the_full_size_recipes_build_networks_of_that_size(name, millions):
    recipe = read_recipe(f"ashraf-{name}")
    with torch.device("meta"):
        network = NETWORKS[name](recipe)
        assert network(torch.zeros(2, 3, 256, 256)).shape == (2, 1, 256, 256)
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(1e6 * millions, rel=0.02)
