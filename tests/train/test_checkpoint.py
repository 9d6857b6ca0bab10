from pathlib import Path

import pytest
import torch

from lesionkit.errors import InputError
from lesionkit.train.checkpoint import load_checkpoint, save_checkpoint

MAPS = Path("/proc/self/maps")


@pytest.mark.skipif(not MAPS.exists(), reason="needs Linux's list of mapped files")
def test_a_loaded_checkpoint_no_longer_maps_its_file(tmp_path):
    """Windows cannot replace a file that is mapped."""
    path = tmp_path / "checkpoint.safetensors"
    save_checkpoint(path, {"optimiser": {"moment": torch.ones(50_000)}}, {})
    groups, _ = load_checkpoint(path)
    assert str(path) not in MAPS.read_text() and groups["optimiser"]["moment"].sum() == 50_000


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: content.replace(b"lesionkit", b"somebodys"),
        lambda content: content[:-100] + bytes(100),
    ],
    ids=["empty", "cut", "foreign", "zeroed"],
)
def test_a_damaged_checkpoint_is_one_line(tmp_path, damage):
    path = tmp_path / "checkpoint.safetensors"
    save_checkpoint(path, {"optimiser": {"moment": torch.ones(500), "step": torch.tensor(3)}}, {"step": 3})
    assert load_checkpoint(path)[1] == {"step": 3}
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"^\S+ is damaged: .*Remove it to train from the start\.$"):
        load_checkpoint(path)
