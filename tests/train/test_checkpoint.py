from pathlib import Path

import pytest
import torch

from lesionkit.train.checkpoint import load_checkpoint, save_checkpoint

MAPS = Path("/proc/self/maps")


@pytest.mark.skipif(not MAPS.exists(), reason="needs Linux's list of mapped files")
def test_a_loaded_checkpoint_no_longer_maps_its_file(tmp_path):
    """Windows cannot replace a file that is mapped."""
    path = tmp_path / "checkpoint.safetensors"
    save_checkpoint(path, {"optimiser": {"moment": torch.ones(50_000)}}, {})
    groups, _ = load_checkpoint(path)
    assert str(path) not in MAPS.read_text() and groups["optimiser"]["moment"].sum() == 50_000
