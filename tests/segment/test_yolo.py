import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesionkit.photo.geometry import Box
from lesionkit.segment.yolo import Detection, choose_lesion, detect, non_maximum_suppression, predictions

FRAME = Box(0, 0, 100, 100)


def bright_patch_finder(batch):
    """Stands for a network: one row, for the bright part of a picture that must lie on its side."""
    height, width = batch.shape[1:3]
    assert width >= height
    x, y, w, h = cv2.boundingRect(np.ascontiguousarray(batch[0, ..., 0]))
    return np.array([[[(x + w / 2) / width, (y + h / 2) / height, w / width, h / height, 0, 1, -1]]])


@pytest.mark.parametrize("shape", [(40, 60), (60, 40)])
@pytest.mark.parametrize("flips", [1, 2, 4])
def test_flips_and_a_portrait_give_the_box_in_the_photo(shape, flips):
    pixels = np.zeros((*shape, 3), np.uint8)
    pixels[5:15, 8:30] = 255
    frame = Box(100, 200, 100 + 2 * shape[1], 200 + 2 * shape[0])
    (lesion,) = detect(predictions(pixels, bright_patch_finder, flips), frame)
    assert lesion.box == pytest.approx((116, 210, 160, 230))
    assert lesion.objectness == pytest.approx(0.5)


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_suppression_keeps_what_opencv_keeps(seed, count):
    random = np.random.default_rng(seed)
    rectangles, scores = random.uniform(5, 50, (count, 4)), random.uniform(0.1, 1, count)
    groups = non_maximum_suppression([Box(x, y, x + w, y + h) for x, y, w, h in rectangles], scores, 0.3)
    assert [group[0] for group in groups] == list(
        cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), 0, 0.3)
    )
    assert sorted(index for group in groups for index in group) == list(range(count))


def test_overlapping_boxes_are_averaged_and_unsure_ones_dropped():
    rows = np.array([[0.5, 0.5, 0.4, 0.4, 0.9], [0.54, 0.5, 0.4, 0.4, 0.3], [0.1, 0.1, 0.1, 0.1, 0.001]])
    (lesion,) = detect(rows, FRAME)
    assert lesion.box == pytest.approx((31, 30, 71, 70))
    assert detect(rows[2:], FRAME) == []


def test_the_main_lesion_is_central_unless_a_point_says_otherwise():
    corner, middle = Detection(Box(0, 0, 20, 20), 0.9), Detection(Box(30, 30, 70, 70), 0.7)
    found = [corner, middle, Detection(Box(45, 45, 55, 55), 0.6)]
    assert choose_lesion(found, FRAME) == (middle, [corner])
    assert choose_lesion(found, FRAME, (5, 5))[0] == corner
    assert choose_lesion(found, FRAME, (90, 90)) == (None, [])
