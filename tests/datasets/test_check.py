import cv2
import numpy as np
import pytest
from drawn import ellipse
from made_data import SIZE, lesion, save, write_files

from lesionkit.datasets.check import check_dataset
from lesionkit.datasets.duplicates import drop_duplicates
from lesionkit.datasets.read import read_dataset
from lesionkit.models.card import Card

COPIES = {
    "larger": lambda pixels: cv2.resize(pixels, None, fx=2.5, fy=2.5),
    "darker": lambda pixels: (pixels * 0.7).astype(np.uint8),
    "mirrored": np.fliplr,
    "turned": np.rot90,
}


@pytest.mark.parametrize("change", COPIES)
def test_a_copy_is_dropped_from_training_and_nothing_else_is(tmp_path, change):
    write_files(tmp_path, [f"train/{n}.png" for n in range(8)])
    save(tmp_path / "val/copy.jpg", COPIES[change](lesion(3)[0]))
    assert [case.id for case in drop_duplicates(read_dataset(tmp_path).cases)] == [*"0124567", "copy"]


@pytest.mark.parametrize("centre", [(60, 45), (55, 48)])
def test_one_cameras_vignette_does_not_make_copies(tmp_path, centre):
    for seed in range(10):
        faint = 200 + (lesion(seed)[0] - 200.0) / 3
        save(tmp_path / f"{seed}.png", (faint * ellipse(52, 52, 0, SIZE, centre)[..., None]).astype(np.uint8))
    assert len(drop_duplicates(read_dataset(tmp_path).cases)) == 10


def test_one_isic_id_is_one_image_across_editions(tmp_path):
    write_files(tmp_path, ["a/ISIC_0000001.jpg", "b/ISIC_0000001_downsampled.jpg"])
    assert len(drop_duplicates(read_dataset(tmp_path).cases)) == 1


def test_real_originals_match_their_small_copies_and_no_other_lesion(data, tmp_path):
    for number, original in enumerate(sorted((data / "full-size").glob("*.jpg"))[:3]):
        (tmp_path / f"{number}.jpg").write_bytes(original.read_bytes())
    small = read_dataset(data / "isic2017", "validation").cases
    assert drop_duplicates(small + read_dataset(tmp_path).cases) == small


def test_a_sound_data_set_has_no_problems(tmp_path):
    write_files(
        tmp_path, ["a.jpg", "b.jpg"], ["a_mask.png", "b_mask.png"], {"t.csv": "image,dx\na,nv\nb,mel\n"}
    )
    assert check_dataset(read_dataset(tmp_path)) == []


def test_each_fault_is_listed(tmp_path):
    table = (
        "image,dx,split,patient_id,lesion_id\na,nv,train,1,1\nb,mel,test,1,1\nc,nv,train,2,1\n"
        "copy,mel,test,3,1\nbroken,,train,4,1\nlost,nv,train,5,1\n"
    )
    write_files(
        tmp_path,
        ["a.jpg", "b.jpg", "c.jpg"],
        ["a_mask.png", "z_mask.png"],
        {"t.csv": table, "broken.jpg": "x"},
    )
    save(tmp_path / "copy.png", lesion(2)[0])
    save(tmp_path / "c_mask.png", np.ones((10, 20), bool))
    dataset = read_dataset(tmp_path)
    card = Card("mine", "outline", (8, 8), trained_on=frozenset({dataset.cases[1].key}))
    found = {problem.what: problem.names for problem in check_dataset(dataset, [card])}
    assert found.pop("Unreadable photos")[0].startswith("broken (")
    assert "20 × 10 pixels, but its photo has 120 × 90" in found.pop("Unusable masks")[0]
    assert found == {
        "Masks without a photo of their own": ("z_mask.png",),
        "Rows of t.csv without a photo": ("lost",),
        "Photos without a mask": ("broken",),
        "Photos not known to be melanoma or not": ("broken",),
        "Near-duplicate photos": ("c = copy",),
        "Near-duplicates with conflicting diagnoses": ("c = copy",),
        "Lesions with conflicting diagnoses": ("1/1",),
        "Near-duplicates in both test and train": ("c = copy",),
        "Lesions in both test and train": ("1/1",),
        "Patients in both test and train": ("1",),
        "Photos of the test split that trained the model mine": ("b",),
    }
