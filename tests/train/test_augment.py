import numpy as np
import pytest
from made_data import lesion

from lesionkit.evaluate.scores import overlap
from lesionkit.train.augment import artefacts
from lesionkit.train.augment.ashraf import SETS
from lesionkit.train.augment.framing import frame, plain_skin, whole
from lesionkit.train.augment.table import AUGMENTATIONS
from lesionkit.train.store import Sample


def drawn(seed=0):
    pixels, mask = lesion(seed)
    return Sample(pixels, mask * np.uint8(255))


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_an_augmentation_is_seeded_changes_the_picture_and_spares_its_input(name):
    sample = drawn()
    results = [AUGMENTATIONS[name](sample, np.random.default_rng(seed)) for seed in (0, 0, 1, 2, 3)]
    assert np.array_equal(results[0].pixels, results[1].pixels)
    assert any(not np.array_equal(result.pixels, sample.pixels) for result in results)
    assert np.array_equal(sample.pixels, drawn().pixels)
    assert np.array_equal(sample.mask, drawn().mask)
    for result in results:
        assert (result.pixels.dtype, result.mask.dtype) == (np.uint8, np.uint8)
        assert result.pixels.shape == (*result.mask.shape, 3) == sample.pixels.shape


@pytest.mark.parametrize("seed", range(8))
def test_the_mask_moves_with_the_picture(seed):
    sample = drawn(seed)
    marked = Sample(sample.mask[..., None].repeat(3, axis=2), sample.mask)
    framed = frame(marked, whole(marked), (96, 64), np.random.default_rng(seed))
    assert overlap(framed.mask > 127, framed.pixels[..., 0] > 127).jaccard > 0.99
    assert framed.mask.any()


@pytest.mark.parametrize("seed", range(8))
def test_a_sticker_keeps_off_the_lesion(seed):
    sample = drawn(seed)
    changed = artefacts.sticker(sample, np.random.default_rng(seed))
    assert np.array_equal(changed.pixels[sample.mask > 0], sample.pixels[sample.mask > 0])


def test_loose_ink_lies_on_both_sides_of_the_lesions_edge():
    sample = drawn()
    inside = outside = 0
    for seed in range(40):
        changed = artefacts.loose_ink(sample, np.random.default_rng(seed))
        inked = (changed.pixels != sample.pixels).any(axis=2)
        inside, outside = inside + inked[sample.mask > 0].any(), outside + inked[sample.mask == 0].any()
        assert np.array_equal(changed.mask, sample.mask)
    assert inside >= 15 and outside >= 30


def test_plain_skin_shows_no_lesion():
    sample = drawn(1)
    marked = Sample(
        np.where(sample.mask[..., None] > 0, np.uint8(100), np.full_like(sample.pixels, 200)), sample.mask
    )
    crops = [
        crop for seed in range(20) if (crop := plain_skin(marked, (64, 64), np.random.default_rng(seed)))
    ]
    assert crops
    assert all(crop.pixels.min() == 200 and not crop.mask.any() for crop in crops)


@pytest.mark.parametrize("name", ["rotate_90", "vertical_flip", "horizontal_flip"])
def test_a_turn_or_flip_takes_the_mask_along(name):
    mask = drawn().mask
    changed = AUGMENTATIONS[name](Sample(mask[..., None].repeat(3, axis=2), mask), np.random.default_rng(0))
    assert np.array_equal(changed.mask, changed.pixels[..., 0])
    assert not np.array_equal(changed.mask, mask)


def test_the_papers_sets_grow_from_none_to_ten():
    sets = [set(names) for names in SETS.values()]
    assert list(map(len, sets)) == [0, 3, 7, 10]
    assert sets[1] < sets[2] < sets[3] <= set(AUGMENTATIONS)
