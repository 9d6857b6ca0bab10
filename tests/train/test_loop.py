import os
import re
import socket
import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError
from lesionkit.models.model import Model
from lesionkit.train import loop
from lesionkit.train.checkpoint import load_checkpoint
from lesionkit.train.members import first_networks
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.recipe import read_recipe
from lesionkit.train.run import make_task
from lesionkit.train.store import build_store
from lesionkit.train.tasks.outline import OutlineTask


def stored(task, data, folder):
    cases = read_dataset(data, "train").cases
    return build_store(cases, task.prepare, folder / "store.bin")


def test_each_cycle_is_half_as_long_again_and_peaks_a_tenth_lower(tiny):
    recipe = replace(tiny, steps=475, restart_epochs=5)
    rates = np.array([loop.rate(step, recipe, 80) for step in range(1, 476)])
    for cycle, peak in zip(np.split(rates, [100, 250]), (1, 0.9, 0.81), strict=True):
        optimizer = torch.optim.SGD([torch.zeros(1)], peak)
        schedule, expected = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, len(cycle)), []
        for _ in cycle:
            expected += schedule.get_last_lr()
            optimizer.step()
            schedule.step()
        assert cycle[3:] == pytest.approx(expected[3:])  # The first three steps of all warm up.


def test_it_stops_early_keeps_the_best_weights_and_stays_stopped(small, outlined, tmp_path, monkeypatch):
    scores, maps = iter([0.5, 0.4, 0.7, 0.6, 0.7, 0.9]), []
    task = make_task(replace(small, validate_every=2, patience=2))
    store = stored(task, outlined, tmp_path)

    def score(self, run, validation):
        maps.append(run(store[0].pixels[None]))
        return {"jaccard": next(scores)}

    monkeypatch.setattr(OutlineTask, "score", score)
    for _ in range(2):
        (best,) = first_networks(task, store)
        history = loop.fit(task, best, store, store, tmp_path / "checkpoint", lambda *_: None)
        assert [row["step"] for row in history] == [2, 4, 6, 8, 10]
        np.testing.assert_allclose(loop.runner(best)(store[0].pixels[None]), maps[2], atol=1e-4)


def test_frozen_blocks_keep_their_weights_and_statistics(tiny, outlined, tmp_path):
    task = make_task(replace(tiny, frozen_blocks=2, steps=2))
    store = stored(task, outlined, tmp_path)
    (network,) = first_networks(task, store)
    before = {name: tensor.clone() for name, tensor in network.state_dict().items()}
    loop.fit(task, network, store, store, tmp_path / "checkpoint", lambda *_: None)
    changed = {name for name, tensor in network.state_dict().items() if not tensor.equal(before[name])}
    assert not [name for name in changed if re.search(r"backbone\.(conv_stem|bn1|blocks\.[01])\.", name)]
    assert "network.backbone.blocks.2.0.bn1.running_mean" in changed


def test_a_run_that_diverges_says_so(small, outlined, tmp_path):
    task = make_task(replace(small, learning_rate=1e30))
    store = stored(task, outlined, tmp_path)
    with pytest.raises(InputError, match="Lower the learning_rate"):
        loop.fit(task, *first_networks(task, store), store, store, tmp_path / "checkpoint", lambda *_: None)


@pytest.mark.skipif(sys.platform == "win32", reason="the loopback interface is named differently")
def test_two_processes_share_each_batch(outlined, tmp_path, monkeypatch):
    changes = ["width=4", "halvings=1", "size=[32,32]", "steps=1", "batch_size=4", "hold_out=0"]
    changes += ["optimizer=sgd", "weight_decay=0", "bfloat16=false"]
    # This process is the meeting point, as torchrun's agent is, but listens on the loopback address only.
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    meeting = torch.distributed.TCPStore(
        "127.0.0.1", port, is_master=True, master_listen_fd=listener.detach()
    )
    shared = os.environ | {
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": str(meeting.port),
        "TORCHELASTIC_USE_AGENT_STORE": "True",
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
        "WORLD_SIZE": "2",
        "OMP_NUM_THREADS": "1",
        "CUDA_VISIBLE_DEVICES": "",
    }
    command = [sys.executable, "-m", "lesionkit", "train", "unet", outlined, "-o", tmp_path / "run"]
    command += [f"--set={change}" for change in changes]
    children = [
        subprocess.Popen(
            command, env=shared | {"RANK": rank, "LOCAL_RANK": rank}, stdout=subprocess.PIPE, text=True
        )
        for rank in "01"
    ]
    try:
        printed = [child.communicate(timeout=600)[0] for child in children]
    finally:
        for child in children:
            child.kill()
    assert [child.returncode for child in children] == [0, 0]
    assert ["Wrote" in text for text in printed] == [True, False]
    assert Model(tmp_path / "run" / "unet.onnx").card.scores

    # After one step, SGD's momentum is the gradient: the mean of both halves', clipped.
    task = make_task(read_recipe("unet", changes))
    store = stored(task, outlined, tmp_path)
    torch.manual_seed(task.recipe.seed)
    network, batches = FromBytes(task.network(store)), []
    for rank in (0, 1):
        team = SimpleNamespace(process_index=rank, num_processes=2, device=torch.device("cpu"))
        monkeypatch.setattr(loop, "processes", lambda team=team: team)
        batches.append(loop.Batches(task, store)[1][1])
        loop.backward(task, network, batches[-1])
    assert len(batches[0][0]) == 2
    assert not np.array_equal(batches[0][0], batches[1][0])
    for parameter in network.parameters():
        parameter.grad /= 2
    torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
    momentum = load_checkpoint(tmp_path / "run" / "checkpoint.safetensors")[0]["optimizer 0"][
        "momentum_buffer"
    ]
    torch.testing.assert_close(momentum, next(network.parameters()).grad, rtol=1e-3, atol=1e-5)
