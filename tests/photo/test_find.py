import os
from collections import Counter

import numpy as np
import pytest
from photo_files import dicom, encoded, make, scene

from lesionkit.files.outputs import claim_outputs
from lesionkit.photo.find import find_photos, walk
from lesionkit.photo.pairing import pair_masks

PHOTO = encoded(scene((64, 48)))
MASK = encoded((scene((64, 48))[..., 0] < 150) * np.uint8(255))


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in find_photos(folder))


def test_what_lies_beside_the_photos_is_passed_over_and_counted(tmp_path):
    photos = dict.fromkeys(["a/é 痣.JPG", "x.jpg", "x.png", "y.jpg", "back_lesion.jpg", "masks/z.png"], PHOTO)
    photos |= {"IM0001": dicom(scene((64, 48))), "empty.jpg": b""}
    masks = dict.fromkeys(["x_Segmentation.png", "x_mask.png", "x_lesion.bmp", "y.png", "masks/x.png"], MASK)
    others = {"Thumbs.db": b"?", "LICENSE": b"CC0", "ATTRIBUTION.txt": b"?", "x_superpixels.png": PHOTO}
    make(tmp_path, photos | masks | others | {".DS_Store": b"?", "._x.jpg": b"?", "__MACOSX/x.jpg": b"?"})
    assert names(tmp_path) == sorted(photos)
    assert Counter(kind for _, kind in walk(tmp_path)) == {
        "photo": len(photos),
        "mask": 5,
        "other file": 4,
        "hidden file": 3,
    }


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_links_are_followed_once(tmp_path):
    make(tmp_path, {"in/real/x.jpg": PHOTO, "elsewhere/y.jpg": PHOTO})
    for link, target in {
        "real/loop": "in",
        "alias": "in/real",
        "more": "elsewhere",
        "self": "in/self",
    }.items():
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    assert names(tmp_path / "in") == ["more/y.jpg", "real/x.jpg"]


def test_outputs_are_not_photos(tmp_path):
    claim_outputs(tmp_path / "out", ["plot.png", "pictures"])
    make(tmp_path, dict.fromkeys(["out/plot.png", "out/pictures/a.png", "out/mine.jpg"], PHOTO))
    assert names(tmp_path) == ["out/mine.jpg"]


def test_masks_are_paired_by_name_and_folder(tmp_path):
    photos = ["a/1.jpg", "b/1.jpg", "a/2.jpg", "x.jpg", "x.png", "É.jpg", "twice.jpg", "none.jpg"]
    pairs = {
        "a/1.jpg": "a/1.png",
        "b/1.jpg": "b/1_Segmentation.png",
        "x.png": "x.png_mask.png",
        "É.jpg": "é_lesion.bmp",
    }
    orphans = ["b/2.png", "x_mask.png", "stray.png"]
    make(tmp_path / "in", dict.fromkeys(photos, PHOTO))
    masks = make(
        tmp_path / "m", dict.fromkeys([*pairs.values(), *orphans, "twice.png", "twice_mask.png"], MASK)
    )
    pairing = pair_masks({name: tmp_path / "in" / name for name in photos}, masks)
    assert pairing.masks == {photo: masks / mask for photo, mask in pairs.items()}
    assert set(pairing.orphans) == {masks / name for name in orphans}
    assert list(pairing.ambiguous) == ["twice.jpg"]


def test_the_users_photos_in_a_folder_of_outputs_are_found(tmp_path):
    claim_outputs(tmp_path, ["exports", "masks"])
    make(tmp_path, {"exports/May/a.jpg": PHOTO, "exports/b.png": PHOTO, "masks/c_segmentation.png": MASK})
    assert {path.name: kind for path, kind in walk(tmp_path)} == {
        "a.jpg": "photo",
        "b.png": "output folder's PNG file",
    }


def test_dicom_without_a_photo_and_raw_twins_are_counted(tmp_path):
    classes = {"report.dcm": "5.1.4.1.1.88.22", "SR0001": "5.1.4.1.1.88.11", "seg.dcm": "5.1.4.1.1.66.4"}
    classes |= {"DICOMDIR": "1.3.10", "photo.dcm": "5.1.4.1.1.77.1.4", "capture.dcm": "5.1.4.1.1.7"}
    files = {name: dicom(scene((8, 8)), SOPClassUID=f"1.2.840.10008.{own}") for name, own in classes.items()}
    make(tmp_path, files | {"a.jpg": PHOTO, "a.NEF": b"II*", "alone.dng": b"II*"})
    assert names(tmp_path) == ["a.jpg", "alone.dng", "capture.dcm", "photo.dcm"]
    assert Counter(kind for _, kind in walk(tmp_path)) == {
        "photo": 4,
        "non-photo DICOM file": 4,
        "raw twin": 1,
    }
