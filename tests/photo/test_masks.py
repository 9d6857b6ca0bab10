import io
from pathlib import Path

import numpy as np
import pytest
from photo_files import encoded
from PIL import Image, PngImagePlugin

from lesionkit.photo.masks import mask_id, mask_note, mask_png, read_mask
from lesionkit.photo.outline import Outline
from lesionkit.photo.read import PhotoError

Y, X = np.mgrid[:90, :125]
MASK = np.hypot(X - 50, Y - 40) < 30
ONES = MASK.astype(np.uint8)
WHITE = ONES * 255


def palette(colours, indices=ONES):
    image = Image.fromarray(indices).convert("P")
    image.putpalette(colours)
    return encoded(image)


FORMS = {
    "0/1": encoded(ONES),
    "0/255": encoded(WHITE),
    "1-bit": encoded(MASK),
    "16-bit": encoded(ONES.astype(np.uint16)),
    "bmp": encoded(WHITE, "BMP"),
    "palette": palette([0, 0, 0, 128, 0, 0]),
    "palette with black second": palette([255, 255, 255, 0, 0, 0], 1 - ONES),
    "red on black": encoded(np.dstack([WHITE, 0 * WHITE, 0 * WHITE])),
    "opaque rgba": encoded(Image.fromarray(WHITE).convert("RGBA")),
    "black on a clear layer": encoded(np.dstack([0 * WHITE] * 3 + [WHITE])),
    "jpeg": encoded(WHITE, "JPEG", quality=60),
    "grey edges": encoded(Image.fromarray(WHITE).resize((300, 200), 2).resize((125, 90), 2)),
    "array": MASK,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_mask(form):
    assert (read_mask(FORMS[form], (125, 90)) != MASK).sum() <= (8 if form == "grey edges" else 0)


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_empty_and_full_masks(kind):
    assert not read_mask(encoded(0 * WHITE, kind)).any()
    assert read_mask(encoded(WHITE | 255, kind)).all()


def test_another_shape_gives_both_sizes():
    with pytest.raises(PhotoError, match=r"125 × 90.*90 × 125"):
        read_mask(FORMS["0/255"], (90, 125))


@pytest.mark.parametrize(
    "name", ["x.1.png", "x.1_segmentation.png", "x.1_Segmentation.png", "x.1_mask.png", "x.1_lesion.bmp"]
)
def test_names(name):
    assert mask_id(Path(name)) == "x.1"


def test_a_written_mask_is_an_ordinary_png():
    image = Image.open(io.BytesIO(mask_png(Outline.from_mask(MASK), (125, 90))))
    assert image.mode == "1" and (np.asarray(image) == MASK).all()
    assert Image.open(io.BytesIO(mask_png(None, (125, 90)))).getextrema() == (0, 0)


def test_an_edited_mask_loses_its_note_even_if_the_editor_keeps_the_text():
    png = mask_png(Outline.from_mask(MASK), (125, 90), "a note")
    assert mask_note(png) == "a note"
    image = Image.open(io.BytesIO(png))
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", image.info["Software"])
    image = image.rotate(180)
    assert [mask_note(other) for other in (encoded(image, pnginfo=text), encoded(WHITE), b"")] == [None] * 3
