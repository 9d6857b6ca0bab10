from dataclasses import replace

import pytest
from made_data import write_files

from lesionkit.train.recipe import Recipe


@pytest.fixture(scope="session")
def outlined(tmp_path_factory):
    """Twenty photos with masks, four of them in a validation split and two in a test split."""
    splits = ["train"] * 14 + ["validation"] * 4 + ["test"] * 2
    return write_files(
        tmp_path_factory.mktemp("outlined"),
        [f"{split}/p{n}.jpg" for n, split in enumerate(splits)],
        [f"{split}/p{n}_segmentation.png" for n, split in enumerate(splits)],
    )


@pytest.fixture(scope="session")
def tiny():
    """A recipe that trains in seconds and downloads nothing."""
    return Recipe(
        name="tiny",
        task="outline",
        network="pyramid",
        backbone="mobilenetv3_small_050",
        pretrained=False,
        width=16,
        size=(64, 64),
        steps=40,
        batch_size=4,
        learning_rate=0.01,
        hold_out=0,
        validate_every=20,
        augment={"colour": 0.5, "hair": 0.2},
    )


@pytest.fixture(scope="session")
def small(tiny):
    """The same with a UNet, which is much quicker to export."""
    return replace(tiny, network="unet", width=8, halvings=2, stride=2)
