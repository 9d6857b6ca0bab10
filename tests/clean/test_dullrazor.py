import cv2
import numpy as np
import pytest
from drawn import SKIN, ellipse, painted
from drawn_hair import with_hair

from lesionkit.clean.dullrazor import dark_lines, dullrazor, replace_hair
from lesionkit.photo.read import read_photo

HAIRLESS = ("ISIC_0009995", "ISIC_0014310", "ISIC_0014633")


def error(pixels, original):
    return np.abs(pixels.astype(int) - original).mean()


@pytest.mark.parametrize("name", HAIRLESS)
def test_drawn_hair_is_removed_from_a_real_photo(data, name):
    original = read_photo(data / "full-size" / f"{name}.jpg").view(512).pixels
    hairy = with_hair(original)
    assert error(dullrazor(hairy), original) < 0.15 * error(hairy, original)


@pytest.mark.parametrize("name", HAIRLESS)
def test_a_real_hairless_photo_is_left_alone(data, name):
    original = read_photo(data / "full-size" / f"{name}.jpg").view(512).pixels
    assert (dullrazor(original) != original).any(axis=2).mean() < 0.01


def test_a_pigment_network_is_as_dark_and_thin_as_hair_but_stays():
    pixels = painted(np.zeros((384, 512), bool))
    corners = 7 * np.exp(1j * np.pi / 3 * np.arange(6))
    for column in range(50):
        for row in range(33):
            cell = corners + 10.5 * column + 12.12j * (row + column % 2 / 2)
            cv2.polylines(pixels, [np.rint([cell.real, cell.imag]).T.astype(np.int32)], True, (120, 80, 50))
    assert dark_lines(pixels, 6)[(pixels != SKIN).any(axis=2)].mean() > 0.99
    assert np.array_equal(dullrazor(pixels), pixels)


def test_a_lesions_edge_is_not_hair():
    pixels = painted(ellipse(150, 12, 30))
    assert np.array_equal(dullrazor(pixels), pixels)


def test_a_crop_is_judged_at_the_scale_of_its_photo():
    pixels = painted(np.zeros((120, 120), bool))
    pixels[:, 55:65] = 30
    assert np.array_equal(dullrazor(pixels), pixels)
    assert (dullrazor(pixels, photo_px=1200) == SKIN).all()


def test_replacement_restores_a_gradient():
    y, x = np.mgrid[:60, :80]
    ramp = np.dstack([2 * x, 3 * y, x + y]).astype(np.uint8)
    hair = (np.abs(x - y - 10) < 4) & (y > 8) & (y < 50)
    assert np.abs(replace_hair(ramp * ~hair[..., None], hair).astype(int) - ramp).max() <= 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 2)])
def test_tiny_images_keep_their_shape(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert dullrazor(pixels).shape == pixels.shape
