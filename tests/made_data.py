"""Small data sets written to disk."""

import cv2
import numpy as np
from drawn import ellipse, painted
from PIL import Image

SIZE = (120, 90)


def lesion(seed):
    """A mottled photo that is like no other seed's, and its mask."""
    random = np.random.default_rng(seed)
    mask = ellipse(
        *random.uniform(15, 30, 2), random.uniform(0, 180), SIZE, tuple(random.uniform((45, 38), (75, 52)))
    )
    mottle = cv2.resize(random.normal(0, 12, (18, 24)), SIZE, interpolation=cv2.INTER_CUBIC)
    return (painted(mask) + mottle[..., None]).clip(0, 255).astype(np.uint8), mask


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels).save(path)
    return path


def write_files(folder, photos=(), masks=(), texts=None):
    """The nth mask belongs to the nth photo."""
    for seed, name in enumerate(photos):
        save(folder / name, lesion(seed)[0])
    for seed, name in enumerate(masks):
        save(folder / name, lesion(seed)[1])
    for name, text in (texts or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder
