"""The folder of a run: what it trains, and which of its files are ours."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from lesionkit.datasets.case import Case, content_hash
from lesionkit.errors import InputError
from lesionkit.files.atomic import write_atomically
from lesionkit.files.outputs import claim_outputs
from lesionkit.models.model import Model
from lesionkit.train import curves
from lesionkit.train.recipe import Recipe
from lesionkit.train.store import fingerprint

FORMAT = 1
RECORD, CHECKPOINT, CACHE, MEMBERS = "training.json", "checkpoint.safetensors", "cache", "members"


def claim_folder(
    folder: Path, recipe: Recipe, cases: Sequence[Case], start: Model | None, teacher: Model | None
) -> None:
    """Record what this folder trains. Refuse to resume with anything else, or to write over other files."""
    wanted = {
        "format": FORMAT,
        "recipe": json.loads(json.dumps(asdict(recipe))),
        "data": fingerprint(cases),
        "contents": _contents(cases),
        "starting model": start and start.sha256,
        "teacher": teacher and teacher.sha256,
    }
    try:
        stored = json.loads((folder / RECORD).read_bytes())
        changed = [name for name, value in stored["recipe"].items() if wanted["recipe"].get(name) != value]
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        stored, changed = {}, []
    if stored.get("format", FORMAT) != FORMAT:
        raise InputError(f"{folder} was written by a newer lesionkit.")
    other_data = any(stored[name] != wanted[name] for name in ("data", "contents") if name in stored)
    begun = (folder / CHECKPOINT).exists() or any((folder / MEMBERS).glob(f"*/{CHECKPOINT}"))
    if stored and begun:
        models = {"starting model": "start_from", "teacher": "teacher"}
        changed += [field for key, field in models.items() if stored.get(key) != wanted[key]]
        if changed or other_data:
            what = f"another {changed[0]} in its recipe" if changed else "other data"
            raise InputError(f"{folder} holds a run with {what}. Choose a new folder.")
    else:
        training = [MEMBERS] if recipe.members else [CHECKPOINT, *curves.FILES]
        claim_outputs(folder, [RECORD, CACHE, *training, f"{recipe.name}.onnx"])
        if begun:
            raise InputError(f"{folder} holds a checkpoint, but its {RECORD} is lost. Choose a new folder.")
        if other_data:
            for index in (folder / CACHE).glob("*.npy"):
                index.unlink()
    write_atomically(folder / RECORD, json.dumps(wanted, indent=1))
    (folder / CACHE).mkdir(exist_ok=True)


def _contents(cases: Sequence[Case]) -> str:
    """Tells a corrected mask or a replaced photo from an old one of the same length."""
    digest = hashlib.sha256()
    for case in cases:
        digest.update(f"{case.key} {case.mask and content_hash(case.mask)}".encode())
    return digest.hexdigest()
