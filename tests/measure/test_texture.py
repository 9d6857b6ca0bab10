import numpy as np
import pytest
from drawn import ellipse
from skimage.feature import graycomatrix, graycoprops
from skimage.measure import moments_central, moments_hu, moments_normalized

from lesionkit.measure.texture import TEXTURE_COLUMNS, approximation_band, texture_features
from lesionkit.photo.geometry import Box
from lesionkit.photo.outline import Outline
from lesionkit.photo.photo import View

MASK = ellipse(60, 40, 20, (160, 160)) | ellipse(20, 50, 0, (160, 160), (110, 70))
Y, X = np.mgrid[:160, :160]
NOISE = np.random.default_rng(0).integers(0, 256, (40, 40)).repeat(4, 0).repeat(4, 1)


def grey_view(grey):
    return View(np.dstack([np.uint8(grey)] * 3), Box(0, 0, 160, 160))


def features(grey, mask=MASK):
    return texture_features(grey_view(grey), Outline.from_mask(mask))


def test_glcm_and_hu_agree_with_scikit_image():
    found, band = features(NOISE), approximation_band(grey_view(NOISE))
    levels = np.where(MASK, band * 32, 32).astype(np.uint8)
    # scikit-image's angles run clockwise on screen, and level 32 stands for what is outside.
    matrix = graycomatrix(levels, [1], [-np.pi / 4], 33, symmetric=True)[:32, :32]
    for name in (
        "contrast",
        "dissimilarity",
        "homogeneity",
        "entropy",
        "mean",
        "variance",
        "correlation",
        "ASM",
    ):
        assert found[f"glcm_{name.lower()}"] == pytest.approx(graycoprops(matrix, name).item(), rel=1e-4)
    hu = moments_hu(moments_normalized(moments_central(((1.0 - band) * MASK).T.astype(float))))
    assert [found[f"hu_{k}"] for k in range(1, 8)] == pytest.approx(hu, rel=1e-3)


@pytest.mark.parametrize(("length", "degrees"), [(8, 0), (8, 45), (16, 90), (4, 135)])
def test_stripes_excite_their_own_gabor_filter(length, degrees):
    along = X * np.cos(np.radians(degrees)) - Y * np.sin(np.radians(degrees))
    found = features(128 + 100 * np.sin(2 * np.pi * along / length))
    assert max((name for name in found if "gabor" in name), key=found.get) == f"gabor_{length}px_{degrees}deg"


def test_horizontal_stripes_fall_in_the_horizontal_wavelet_band():
    found = features(128 + 100 * np.sin(2 * np.pi * Y / 6))
    assert max((f"wavelet_{band}{level}" for band in "hvd" for level in "123"), key=found.get) == "wavelet_h2"


def test_flat_grey_has_no_texture():
    found = features(np.full((160, 160), 100))
    assert all(abs(found[name]) < 1e-5 for name in found if name.startswith(("gabor", "wavelet_d")))
    assert (found["glcm_contrast"], found["glcm_asm"], found["glcm_correlation"]) == (0, 1, 1)


def test_a_single_pixel_gives_every_column():
    found = features(NOISE, (X == 5) & (Y == 5))
    assert tuple(found) == TEXTURE_COLUMNS
    assert np.isfinite(list(found.values())).all()
