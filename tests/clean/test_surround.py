import cv2
import numpy as np
import pytest

from lesionkit import Analyzer
from lesionkit.clean.surround import darken_surround
from lesionkit.datasets.read import read_dataset
from lesionkit.evaluate.scores import overlap


def in_a_disc(pixels, colour, share):
    height, width = pixels.shape[:2]
    disc = cv2.circle(np.zeros((height, width)), (width // 2, height // 2), round(share * height), 1, -1)
    cover = cv2.GaussianBlur(disc, (0, 0), height / 100)[..., None]
    return (pixels * cover + np.array(colour) * (1 - cover)).round().astype(np.uint8)


@pytest.mark.parametrize("seed", range(10))
def test_a_pale_surround_turns_black_and_the_skin_stays(seed):
    random = np.random.default_rng(seed)
    skin = np.full((192, 256, 3), (205, 150, 120), np.uint8)
    cleaned = darken_surround(in_a_disc(skin, [random.uniform(150, 255)] * 3, random.uniform(0.34, 0.7)))
    assert not cleaned[[0, -1], [0, -1]].any()
    assert np.array_equal(cleaned[66:126, 98:158], skin[66:126, 98:158])
    assert np.abs(cleaned[cleaned.any(axis=2)].astype(int) - skin[0, 0]).max() < 20


@pytest.mark.parametrize("axes", [(110, 75), (30, 30), (0, 0)], ids=["large", "small and round", "none"])
def test_a_lesion_on_overexposed_skin_is_left_alone(axes):
    pixels = cv2.ellipse(np.full((192, 256, 3), 253, np.uint8), (128, 96), axes, 0, 0, 360, (70, 40, 30), -1)
    assert darken_surround(pixels) is pixels


def test_real_lesions_keep_their_outlines_in_a_white_disc(data):
    analyzer, agreements = Analyzer(), []
    for case in read_dataset(data / "isic2017", "validation").cases[:60]:
        pixels = cv2.imread(case.image, cv2.IMREAD_COLOR_RGB)
        if 0 < (clean := analyzer.segment(pixels).mask).mean() < 0.1:
            agreements.append(
                overlap(clean, analyzer.segment(in_a_disc(pixels, (255,) * 3, 0.45)).mask).jaccard
            )
    assert len(agreements) > 20 and np.mean(agreements) > 0.87
