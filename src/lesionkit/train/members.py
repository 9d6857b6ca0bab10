"""The networks of a run, which are one or the members of an ensemble, with their first weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from lesionkit.models.model import Model
from lesionkit.train.fine_tune import load_weights
from lesionkit.train.networks.backbone import FromBytes
from lesionkit.train.networks.ensemble import Ensemble
from lesionkit.train.store import Store
from lesionkit.train.task import Task

_PICTURES_TO_START = 32  # from which a fine-tuned network takes its batch statistics


def first_networks(task: Task, train: Store, start: Model | None = None) -> list[FromBytes]:
    """A network for each of the recipe's parts: new, or with its weights in `start`."""
    networks = []
    for recipe in task.recipe.parts():
        torch.manual_seed(recipe.seed)
        own = replace(task, recipe=replace(recipe, pretrained=recipe.pretrained and start is None))
        networks.append(FromBytes(own.network(train)).eval())
    if start:
        rng = np.random.default_rng(task.recipe.seed)
        indices = rng.integers(len(train), size=_PICTURES_TO_START)
        pictures = np.stack([task.example(train, int(index), rng)[0] for index in indices])
        load_weights(joined(networks), start, pictures)
    return networks


def rebuilt(task: Task, train: Store, model: Model) -> FromBytes:
    """The network that `task` once trained into `model`."""
    return joined(first_networks(task, train, model))


def joined(networks: Sequence[FromBytes]) -> FromBytes:
    """One network that shares the weights of these."""
    return networks[0] if len(networks) == 1 else FromBytes(Ensemble(each.network for each in networks))
