"""Dark hair drawn over an image, for the tests of hair removal."""

import cv2
import numpy as np


def with_hair(pixels, count=12, seed=0):
    """Gently curved strands, between 0.2% and 0.8% of the long side wide."""
    random = np.random.default_rng(seed)
    height, width = pixels.shape[:2]
    side = max(height, width)
    cover = np.zeros((4 * height, 4 * width), np.uint8)
    along = np.linspace(-0.4, 0.4, 60)[:, None] * side
    for _ in range(count):
        angle, bend = random.uniform(0, np.pi), random.uniform(-0.8, 0.8) / side
        forward, sideways = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        points = random.uniform(0, (width, height)) + along * forward + bend * along**2 * sideways
        thickness = max(1, round(4 * side * random.uniform(0.002, 0.008)))
        cv2.polylines(cover, [np.rint(4 * points).astype(np.int32)], False, 220, thickness)
    opacity = cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA)[..., None] / 255
    return np.rint(pixels * (1 - opacity) + np.array([35, 25, 20]) * opacity).astype(np.uint8)
