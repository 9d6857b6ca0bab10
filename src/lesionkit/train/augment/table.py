"""The augmentations that a recipe's `[augment]` can name, in the order that they are applied."""

from collections.abc import Callable

from numpy.random import Generator

from lesionkit.train.augment import artefacts, ashraf, camera
from lesionkit.train.store import Sample

AUGMENTATIONS: dict[str, Callable[[Sample, Generator], Sample]] = {
    change.__name__: change
    for change in (
        ashraf.rotate_90,
        ashraf.vertical_flip,
        ashraf.horizontal_flip,
        camera.device,
        camera.dark_skin,
        artefacts.ink,
        artefacts.loose_ink,
        artefacts.sticker,
        artefacts.hair,
        artefacts.bubbles,
        artefacts.ruler,
        camera.shading,
        camera.colour,
        camera.haze,
        ashraf.hue_saturation_value,
        ashraf.rgb_shift,
        ashraf.brightness,
        ashraf.contrast,
        ashraf.gamma,
        artefacts.vignette,
        artefacts.surround,
        artefacts.letterbox,
        camera.grey,
        ashraf.motion_blur,
        camera.sharpness,
        camera.noise,
        camera.resolution,
        camera.jpeg,
        camera.palette,
    )
}


def augment(sample: Sample, chances: dict[str, float], rng: Generator) -> Sample:
    """Apply each named augmentation with its chance."""
    for name, change in AUGMENTATIONS.items():
        if name in chances and rng.random() < chances[name]:
            sample = change(sample, rng)
    return sample
