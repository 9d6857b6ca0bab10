"""The one training loop."""

import copy
import math
import re
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from lesionkit.batch.stream import core_count
from lesionkit.errors import InputError
from lesionkit.files.progress import Progress, silent
from lesionkit.models.model import Run
from lesionkit.train.checkpoint import load_checkpoint, save_checkpoint, widened, with_rows
from lesionkit.train.curves import History, goals
from lesionkit.train.depthwise import fix_depthwise
from lesionkit.train.recipe import Recipe
from lesionkit.train.store import Store
from lesionkit.train.task import Task

_CHECKPOINT_SECONDS = 60
_WARM_UP_SHARE = 0.03
_AVERAGED_SHARE = 0.1  # of the steps so far, which the moving average of the weights spans
_LARGEST_GRADIENT = 5.0

type Watcher = Callable[[int, History], None]
type Batch = list[np.ndarray]  # the pictures, then each target


def processes() -> PartialState:
    """This process's device, and its place among those that `accelerate launch` or `torchrun` started."""
    # The others wait while the first reads the photos, which can take hours.
    return PartialState(cpu=not torch.cuda.is_available(), timeout=timedelta(days=1))


def fit(
    task: Task,
    best: nn.Module,
    train: Store,
    validation: Store,
    checkpoint: Path,
    watch: Watcher,
    teacher: nn.Module | None = None,
    progress: Progress = silent,
) -> History:
    """Train from `best`, or go on from `checkpoint`, and leave in it the best averaged weights.

    Each step's examples and dropout follow from the seed and the step's number alone, so a run that was
    stopped and resumed ends as one that was not. Of several processes, the first validates and saves.
    A `teacher` answers the last part of each example, and the loss gets that answer in its place.
    """
    recipe, team = task.recipe, processes()
    averaged = copy.deepcopy(best).to(team.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network = copy.deepcopy(averaged).train()
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d) and not module.weight.requires_grad:
            module.eval()  # A frozen block keeps its statistics too.
    if recipe.fixed_depthwise:
        fix_depthwise(network)
    if teacher:
        teacher.eval().requires_grad_(False).to(team.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = _optimizer(network, recipe)
    networks = {"network": network, "averaged": averaged, "best": best}
    state: dict[str, Any] = {"step": 0, "losses": [], "history": []}
    if checkpoint.exists():
        state = _restore(checkpoint, networks, optimizer)
    history: History = state["history"]
    # Looking for unused parameters also fixes the order in which gradients are summed, as resuming needs.
    shared = (
        DistributedDataParallel(network, find_unused_parameters=True) if team.use_distributed else network
    )

    steps = range(state["step"] + 1, recipe.steps + 1)
    batches = progress(Batches(task, train).at(steps), len(steps), f"Training {recipe.name}")
    saved_at = time.monotonic()
    for step, (seed, batch) in zip(steps, batches, strict=True):
        if stalled(history, recipe.patience):
            break
        torch.manual_seed(seed)
        optimizer.zero_grad()
        loss = backward(task, shared, batch, teacher)
        if not math.isfinite(loss):
            raise InputError(f"The loss stopped being a number at step {step}. Lower the learning_rate.")
        nn.utils.clip_grad_norm_(network.parameters(), _LARGEST_GRADIENT, foreach=True)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * rate(step, recipe, len(train))
        optimizer.step()
        _average(averaged, network, 1 / max(1.0, _AVERAGED_SHARE * step))
        state["step"] = step
        state["losses"].append(loss)

        validating = step % recipe.validate_every == 0 or step == recipe.steps
        if validating:
            (scores,) = broadcast_object_list(
                [team.is_main_process and task.score(runner(averaged), validation)]
            )
            history.append({"step": step, "loss": float(np.mean(state["losses"])), **scores})
            state["losses"] = []
            if not stalled(history, 1):
                best.load_state_dict(averaged.state_dict())
        if team.is_main_process and (validating or time.monotonic() - saved_at > _CHECKPOINT_SECONDS):
            _save(checkpoint, networks, optimizer, state)
            saved_at = time.monotonic()
        watch(step, history)
    return history


class Batches:
    """For each step, a seed for its dropout and this process's share of its examples."""

    def __init__(self, task: Task, train: Store) -> None:
        team, chances = processes(), task.chances(train.cases)
        self._task, self._train, self._chances = task, train, chances / chances.sum()
        self._place, self._count = team.process_index, task.recipe.batch_size // team.num_processes

    def __getitem__(self, step: int) -> tuple[int, Batch]:
        rng = np.random.default_rng([self._task.recipe.seed, step, self._place])
        seed = int(rng.integers(2**62))
        indices = rng.choice(len(self._train), self._count, p=self._chances)
        examples = [self._task.example(self._train, int(index), rng) for index in indices]
        return seed, [np.stack(part) for part in zip(*examples, strict=True)]

    def at(self, steps: range) -> Iterable[tuple[int, Batch]]:
        """A GPU leaves the cores free to prepare the next batches."""
        team = processes()
        if team.device.type == "cpu":
            return map(self.__getitem__, steps)
        workers = max(core_count() // team.num_processes // 2, 1)
        dataset: Any = self
        return DataLoader(
            dataset, None, sampler=steps, num_workers=workers, pin_memory=True, worker_init_fn=_one_thread
        )


def _one_thread(worker: int) -> None:
    cv2.setNumThreads(0)


def backward(task: Task, network: nn.Module, batch: Batch, teacher: nn.Module | None = None) -> float:
    """Add up the batch's gradient, a subdivision at a time, and return its loss."""
    device, parts, total = processes().device, task.recipe.subdivisions, 0.0
    for part in range(parts):
        pixels, *targets = (
            torch.as_tensor(a[part::parts]).to(device, non_blocking=True).contiguous() for a in batch
        )
        with torch.autocast(
            device.type, torch.bfloat16, enabled=task.recipe.bfloat16 and _has_bfloat16(device)
        ):
            output = network(pixels)
            if teacher:
                targets[-1] = teacher(targets[-1]).float()
        loss = task.loss(output.float(), *targets) / parts
        loss.backward()
        total += loss.item()
    return total


def stalled(history: History, patience: int) -> bool:
    """Whether `patience` validations in a row have failed to beat the best. Zero never gives up."""
    return 0 < patience < len(history) and max(goals(history[-patience:])) <= max(goals(history[:-patience]))


def runner(network: nn.Module) -> Run:
    """A torch network with the interface of `Model.run`, so that validation uses the inference code."""
    device = next(network.parameters()).device

    @torch.inference_mode()
    def run(batch: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(batch.copy()).to(device)).cpu().numpy()

    return run


def _has_bfloat16(device: torch.device) -> bool:
    """Without the hardware for it, bfloat16 is emulated and far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def _optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    kinds: dict[tuple[float, bool, bool], list[Tensor]] = {}
    depths = {name: _depth(name) for name, _ in network.named_parameters() if ".backbone." in name}
    deepest = max((depth for depth in depths.values() if depth is not None), default=0)
    for name, parameter in network.named_parameters():
        below = 0 if (depth := depths.get(name)) is None else deepest - depth
        share = recipe.backbone_rate * recipe.layer_decay**below if name in depths else 1
        kinds.setdefault((share, name in depths, parameter.ndim > 1), []).append(parameter)
    groups = [
        {"params": own, "peak": recipe.learning_rate * share, "weight_decay": recipe.weight_decay * decays}
        for (share, _, decays), own in kinds.items()
    ]
    if recipe.optimizer == "sgd":
        return torch.optim.SGD(groups, momentum=0.9)
    return torch.optim.AdamW(groups, fused=True)


def _depth(name: str) -> int | None:
    """The number of a backbone parameter's block: -1 before the first, and None after the last."""
    if block := re.search(r"\.backbone\.(?:blocks|stages)[._](\d+)", name):
        return int(block[1])
    return -1 if re.search(r"\.backbone\.(\w*(embed|token|stem)|bn1)", name) else None


def rate(step: int, recipe: Recipe, cases: int) -> float:
    """The share of the peak learning rate: a linear warm-up, then one cosine decay or one after another."""
    cycle = recipe.restart_epochs * cases / recipe.batch_size or recipe.steps
    peak, position = min(1.0, step / (_WARM_UP_SHARE * cycle)), step - 1.0
    while position >= cycle:
        position, cycle, peak = position - cycle, 1.5 * cycle, 0.9 * peak
    return peak * (1 + math.cos(math.pi * position / cycle)) / 2


@torch.no_grad()
def _average(averaged: nn.Module, network: nn.Module, weight: float) -> None:
    current = network.state_dict()
    fractions = {name: tensor for name, tensor in averaged.state_dict().items() if tensor.is_floating_point()}
    torch._foreach_lerp_(list(fractions.values()), [current[name] for name in fractions], weight)


def _save(
    path: Path, networks: dict[str, Any], optimizer: torch.optim.Optimizer, state: dict[str, Any]
) -> None:
    groups = {name: network.state_dict() for name, network in networks.items()}
    groups |= {f"optimizer {index}": moments for index, moments in optimizer.state_dict()["state"].items()}
    save_checkpoint(path, groups, state)


def _restore(path: Path, networks: dict[str, Any], optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    groups, state = load_checkpoint(path)
    for name, network in networks.items():
        network.load_state_dict(widened(groups.pop(name), network.state_dict()))
    moments = {int(name.split()[1]): tensors for name, tensors in groups.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    # The fused optimiser walks memory directly, so each moment must be laid out as its parameter is.
    for parameter, entries in optimizer.state.items():
        for name, moment in entries.items():
            if moment.ndim:
                entries[name] = torch.empty_like(parameter).copy_(with_rows(moment, len(parameter)))
    return state
