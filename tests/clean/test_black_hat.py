import cv2
import numpy as np
from drawn_hair import with_hair

from lesionkit.clean.black_hat import hair_mask, inpaint_hair


def test_drawn_hair_is_painted_out(sample):
    clean = inpaint_hair(cv2.resize(sample[0], (256, 192), interpolation=cv2.INTER_AREA))
    hairy = with_hair(clean)
    before, after = (
        np.square(pixels - clean.astype(float)).mean() for pixels in (hairy, inpaint_hair(hairy))
    )
    assert after < before / 5


def test_a_dark_lesion_and_bright_lines_are_not_hair():
    pixels = np.full((192, 256, 3), (210, 170, 150), np.uint8)
    cv2.circle(pixels, (128, 96), 30, (40, 25, 20), -1)
    pixels[20] = 255
    assert hair_mask(pixels).sum() <= 12  # the single pixels at the drawn circle's four poles
    pixels[170] = 30
    assert hair_mask(pixels)[170].all()
    assert np.array_equal(inpaint_hair(pixels)[70:120, 105:150], pixels[70:120, 105:150])
