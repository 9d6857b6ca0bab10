"""A run's state on disk: tensors and JSON in one safetensors file, replaced atomically."""

import json
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically

FORMAT = 1

type Tensors = dict[str, dict[str, Tensor]]


def save_checkpoint(path: Path, groups: Tensors, facts: dict[str, Any]) -> None:
    flat = {
        f"{group}/{name}": tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        for group, tensors in groups.items()
        for name, tensor in tensors.items()
    }
    facts = {"format": FORMAT, **facts, "checksum": _checksum({"": flat})}
    write_atomically(path, save(flat, {"lesionkit": json.dumps(facts)}), durable=True)


def load_checkpoint(path: Path) -> tuple[Tensors, dict[str, Any]]:
    groups: Tensors = {}
    try:
        with safe_open(path, "pt") as file:
            facts = json.loads(file.metadata()["lesionkit"])
            version, check = facts.pop("format"), facts.pop("checksum", None)
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/", 1)
                # A copy, since Windows cannot replace a file while a tensor still maps it.
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        if version <= FORMAT and check not in (None, _checksum(groups)):
            raise ValueError("its numbers have changed since it was saved")
    except (SafetensorError, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}. Remove it to train from the start.") from error
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer lesionkit.")
    return groups, facts


def _checksum(groups: Tensors) -> int:
    """The sum over the tensors, since the file has them in an order of its own."""
    flat = (tensor.detach().cpu().reshape(-1) for own in groups.values() for tensor in own.values())
    return sum(zlib.crc32(tensor.contiguous().view(torch.uint8).numpy().data) for tensor in flat)


def widened(stored: dict[str, Tensor], wanted: dict[str, Tensor]) -> dict[str, Tensor]:
    """Version 1's last layers have fewer outputs, such as seven diagnoses. The further ones start at zero."""
    heads = [name for name in stored.keys() & wanted.keys() if "head" in name.split(".")[-2:]]
    return stored | {name: with_rows(stored[name], len(wanted[name])) for name in heads}


def with_rows(tensor: Tensor, count: int) -> Tensor:
    return torch.cat([tensor, tensor.new_zeros(max(count - len(tensor), 0), *tensor.shape[1:])])
