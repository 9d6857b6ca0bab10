import numpy as np
import pytest
from photo_files import encoded, scene
from PIL import Image, JpegImagePlugin

from lesionkit.errors import InputError
from lesionkit.photo.geometry import Box
from lesionkit.photo.read import read_photo
from lesionkit.photo.scale import Scale

LARGE = encoded(np.asarray(Image.fromarray(scene((700, 525))).resize((2803, 2102))), "JPEG", quality=92)


@pytest.mark.parametrize("box", [Box(0, 0, 1, 1), Box(0.13, 0.17, 0.66, 0.7)])
def test_a_view_is_the_same_at_any_resolution(box):
    views = []
    for source in (scene((400, 300)), encoded(scene((1100, 825)), "JPEG", quality=92), LARGE):
        photo = read_photo(source)
        views.append(photo.view((160, 120), Box(*np.multiply(box, photo.size * 2))).pixels.astype(int))
    assert max(np.abs(view - views[0]).mean() for view in views) < 1.2


def test_a_jpeg_is_decoded_more_finely_only_for_a_small_box(monkeypatch):
    widths = []
    draft = JpegImagePlugin.JpegImageFile.draft
    monkeypatch.setattr(
        JpegImagePlugin.JpegImageFile,
        "draft",
        lambda image, *how: (draft(image, *how), widths.append(image.width)),
    )
    photo = read_photo(LARGE)
    before = photo.view(256).pixels
    assert widths == [351]
    for _ in range(2):
        photo.view(200, Box(1000, 1000, 1450, 1450))
    assert widths == [351, 1402]
    assert (photo.view(256).pixels == before).all()


def test_view_coordinates():
    view = read_photo(scene()).view(50, Box(220, -30, 400, 40))
    assert view.box == (220, 0, 320, 40) and view.size == (50, 20)
    assert view.to_photo([[25, 10]]).tolist() == [[270, 20]]
    assert view.to_view([[270, 20]]).tolist() == [[25, 10]]
    with pytest.raises(InputError, match="outside"):
        read_photo(scene()).view(50, Box(400, 0, 500, 40))


@pytest.mark.parametrize(
    "colour", [(0, 0, 0), (255, 255, 255), (128, 128, 128), (114, 114, 114), (20, 60, 200)]
)
@pytest.mark.parametrize("bars", [(0, 45, 0, 45), (83, 0, 83, 0), (30, 21, 50, 37), (0, 0, 0, 70)])
@pytest.mark.parametrize(("kind", "zoom"), [("PNG", 1), ("JPEG", 1), ("JPEG", 4)])
def test_letterbox_bars_are_outside_the_field(colour, bars, kind, zoom):
    left, top, right, bottom = np.multiply(bars, zoom).tolist()
    canvas = Image.new("RGB", (320 * zoom + left + right, 240 * zoom + top + bottom), colour)
    canvas.paste(Image.fromarray(scene()).resize((320 * zoom, 240 * zoom)), (left, top))
    if kind == "JPEG" and colour[0] == 128 and not (left or top):
        with pytest.raises(InputError, match="truncated"):  # this is exactly what half a JPEG looks like
            read_photo(encoded(canvas, kind))
        return
    field = read_photo(encoded(canvas, kind)).field
    expected = (left, top, left + 320 * zoom, top + 240 * zoom)
    assert np.abs(np.subtract(field, expected)).max() <= (0 if kind == "PNG" else 1.5 * zoom)


@pytest.mark.parametrize(
    "skin", [(222, 180, 155), (70, 45, 35), (180, 180, 180), (255, 255, 255), (200, 170, 200)]
)
@pytest.mark.parametrize("radius", [0, 8, 20, 40, 100])
def test_flat_skin_is_not_a_letterbox(skin, radius):
    y, x = np.mgrid[:240, :320]
    pixels = np.where(
        (np.hypot(x - 160, y - 120) < radius)[..., None], np.uint8((40, 22, 18)), np.uint8(skin)
    )
    assert read_photo(pixels).field == (0, 0, 320, 240)


def test_only_black_is_trimmed_from_real_photos(data):
    for path in sorted((data / "isic2017").glob("*Validation_Data/*.jpg")):
        photo = read_photo(path)
        pixels = np.array(Image.open(path))
        x0, y0, x1, y1 = map(int, photo.field)
        pixels[max(0, y0 - 2) : y1 + 2, max(0, x0 - 2) : x1 + 2] = 0
        assert pixels.max() < 40, path.name


def test_boxes():
    box = Box(10, 10, 30, 20)
    assert box.grown(0.5) == (0, 5, 40, 25) and box.centre == (20, 15)
    assert box.iou(Box(20, 10, 40, 20)) == pytest.approx(1 / 3)
    assert box.iou(Box(50, 50, 60, 60)) == 0
    assert box.contains((10, 20)) and not box.contains((9, 15))


def test_scales():
    assert Scale.from_ruler((10, 10), (310, 410), 10) == Scale(0.02, "ruler")
    # At twice the focal length a lens gives life size, so the picture is as wide as the sensor.
    assert Scale.from_camera(50, 100, 36, 3600).mm_per_pixel == pytest.approx(0.01)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Scale(0),
        lambda: Scale(float("nan")),
        lambda: Scale(float("inf")),
        lambda: Scale(1, "dpi"),
        lambda: Scale.from_ruler((1, 1), (1, 1), 10),
        lambda: Scale.from_camera(50, 40, 36, 3600),
    ],
)
def test_impossible_scales(make):
    with pytest.raises(InputError):
        make()
