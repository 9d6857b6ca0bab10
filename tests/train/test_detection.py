import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from made_data import lesion, write_files
from plain_method import dermoscopic
from torchvision.ops import box_convert, generalized_box_iou

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.papers import yolo_fuzzy
from lesionkit.datasets.case import Case
from lesionkit.train.augment.framing import lesion_box
from lesionkit.train.networks.yolo import Yolo, anchor_grid, cluster_anchors
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task, train
from lesionkit.train.tasks.detection import mask_boxes
from lesionkit.train.yolo_loss import yolo_loss

ANCHORS = np.linspace(0.1, 0.9, 9)[:, None] * (1.0, 1.0)
GRID = anchor_grid(ANCHORS, (64, 64))
# A box like the eighth anchor, in the top right cell of the coarsest grid, which is 2 × 2.
TRUTH, ROW = (0.6, 0.45, 0.8, 0.8), 3 * (8 * 8 + 4 * 4 + 1) + 1


def loss_of(row, melanoma=1.0, truth=TRUTH, **options):
    """The loss when one row says this, and all others are sure of nothing being there."""
    rows = torch.tensor([0.01, 0.01, 0.01, 0.01, -30, 0, 0]).repeat(len(GRID), 1)
    rows[ROW] = torch.tensor(row)
    output = torch.cat([rows, GRID], dim=1)[None]
    return yolo_loss(
        output, torch.tensor([[truth, (0, 0, 0, 0)]]), torch.tensor([melanoma]), **options
    ).item()


def test_each_term_of_the_loss_is_yolov3s():
    assert loss_of((*TRUTH, 30, 30, -30)) == pytest.approx(0, abs=1e-6)
    squares = (0.1 / 0.5) ** 2 + math.log(0.4 / 0.8) ** 2
    assert loss_of((0.7, 0.45, 0.4, 0.8, 30, 30, -30)) == pytest.approx((2 - 0.64) * squares / 2)
    assert loss_of((*TRUTH, 0, 30, -30)) == pytest.approx(math.log(2))
    assert loss_of((*TRUTH, 30, 0, 0)) == pytest.approx(2 * math.log(2))


def test_an_unknown_diagnosis_costs_nothing_and_a_box_on_plain_skin_does():
    assert loss_of((*TRUTH, 30, -30, 30), melanoma=math.nan) == pytest.approx(0, abs=1e-6)
    assert loss_of((*TRUTH, 0, 0, 0), truth=(0, 0, 0, 0)) == pytest.approx(math.log(2))


@pytest.mark.parametrize("box", [(0.7, 0.3, 0.4, 0.9), (0.6, 0.4, 0.2, 0.1), (0.05, 0.95, 0.05, 0.05)])
def test_the_generalised_iou_is_torchvisions(box):
    corners = box_convert(torch.tensor([box, TRUTH]), "cxcywh", "xyxy")
    expected = 5 * (1 - generalized_box_iou(corners[:1], corners[1:]).item())
    assert loss_of((*box, 30, 30, -30), giou=True) == pytest.approx(expected, rel=1e-4)


def test_anchors_are_the_clusters_of_the_boxes():
    sizes = np.repeat(ANCHORS * (1, 0.7), 30, axis=0) * np.random.default_rng(0).uniform(0.98, 1.02, (270, 2))
    assert cluster_anchors(sizes) == pytest.approx(ANCHORS * (1, 0.7), rel=0.01)


def test_boxes_come_from_a_masks_main_regions():
    mask = np.zeros((50, 100), np.uint8)
    mask[30:45, 70:90] = mask[10:30, 10:50] = mask[0, 99] = 255
    expected = [(0.3, 0.4, 0.4, 0.4), (0.8, 0.75, 0.2, 0.3), (0, 0, 0, 0), (0, 0, 0, 0)]
    assert mask_boxes(mask) == pytest.approx(np.array(expected))
    assert not mask_boxes(mask * 0).any()


@pytest.mark.parametrize("name", ["yolo-unver", "yolo-banerjee"])
def test_the_papers_recipes_build_yolov3(name):
    task = make_task(replace(read_recipe(name), pretrained=False))
    with torch.device("meta"):
        network = Yolo(task.recipe, ANCHORS, 2, task.depth).eval()
        assert network(torch.zeros(1, 3, 512, 512)).shape == (1, 3 * (16**2 + 32**2 + 64**2), 7)
    # Darknet's own yolov3.cfg has 61.5 million with two classes.
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(61.5e6, rel=0.002)


def test_a_photo_without_a_mask_is_boxed_by_the_default_outline(sample, sample_file):
    task = make_task(read_recipe("yolo-banerjee"))
    case = Case("a", sample_file, melanoma=False)
    assert task.usable(case)
    assert not make_task(read_recipe("yolo-unver")).usable(case)
    assert mask_boxes(task.prepare(case).mask)[0] == pytest.approx(
        mask_boxes(sample[1] * np.uint8(255))[0], abs=0.05
    )


def test_a_trained_detector_serves_a_method(tiny, tmp_path):
    names = [f"{'validation' if n < 6 else 'train'}/p{n}" for n in range(20)]
    table = "image,melanoma\n" + "".join(f"p{n},{n % 2}\n" for n in range(20))
    data = write_files(
        tmp_path / "data", [f"{n}.jpg" for n in names], [f"{n}_mask.png" for n in names], {"a.csv": table}
    )
    settings = read_recipe("yolo").settings | {"class_weight": 1.0}
    recipe = replace(tiny, task="detection", width=32, steps=80, validate_every=80, settings=settings)
    model = train(recipe, [data], tmp_path / "run")
    assert model.card.scores["box_iou"] > 0.5
    assert model.card.priors == pytest.approx((0.5, 0.5), abs=0.05)
    pixels, mask = lesion(99)
    result = Analyzer(yolo_fuzzy(model), judge=dermoscopic).segment(pixels)
    assert result.box.iou(lesion_box(mask * np.uint8(255))) > 0.5
