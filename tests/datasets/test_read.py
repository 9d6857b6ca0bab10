from collections import Counter

import openpyxl
import pytest
from made_data import write_files

from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError

A, B, C = "ISIC_0000001", "ISIC_0000002", "ISIC_0000003"
MEL, NV, BKL = ("mel", True, True), ("nv", False, False), ("bkl", False, False)
BENIGN, SCC, UNKNOWN = (None, False, False), ("scc", False, True), (None, None, None)


def label(case):
    return case.diagnosis, case.melanoma, case.malignant


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("dx", "MEL", MEL),
        ("Diagnosis", "Seborrhoeic keratosis", BKL),
        ("diagnosis", "naevus", NV),
        ("diagnosis", "SCC", SCC),
        ("diagnosis", "malignant", (None, None, True)),
        ("diagnosis", "benign", BENIGN),
        ("diagnosis", "", UNKNOWN),
        ("diagnosis", "actinic keratosis", ("akiec", False, True)),
        ("diagnosis,benign_malignant", "AK,benign", ("akiec", False, False)),
        ("diagnosis_1,diagnosis_3,diagnosis_4", 'Benign,Nevus,"Nevus, Spitz"', NV),
        ("diagnosis_1,diagnosis_2", "Malignant,Malignant epidermal proliferations", (None, False, True)),
        ("diagnosis_1", "Indeterminate", UNKNOWN),
        ("MEL,NV,BCC", "0.0,0.0,1.0", ("bcc", False, True)),
        ("MEL,NV,BCC", ",,", UNKNOWN),
        ("melanoma", "no", (None, False, None)),
        ("melanoma", "TRUE", MEL),
        ("target", "1", MEL),
        ("malignant", "1", (None, None, True)),
    ],
)
def test_diagnoses_share_one_vocabulary(tmp_path, header, cells, expected):
    dataset = read_dataset(write_files(tmp_path, ["a.jpg"], texts={"t.csv": f"image,{header}\na,{cells}\n"}))
    assert (label(dataset.cases[0]), dataset.problems) == (expected, [])


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        ("melanoma?,", 'unknown diagnosis "dx=melanoma?"'),
        ("rule out melanoma,", "rule out melanoma"),
        (",2", 'unknown diagnosis "melanoma=2"'),
        ("nv,1", "conflicting diagnoses, which are ignored (1): a (dx=nv; melanoma=1)"),
    ],
)
def test_a_doubtful_diagnosis_is_named_and_not_used(tmp_path, cells, named):
    dataset = read_dataset(
        write_files(tmp_path, ["a.jpg"], texts={"t.csv": f"image,dx,melanoma\na,{cells}\n"})
    )
    assert label(dataset.cases[0]) == UNKNOWN
    assert named in dataset.problems[0]


def facts(dataset):
    return {case.id: (case.split, case.mask and case.mask.name, label(case)) for case in dataset.cases}


def test_isic_2016(tmp_path):
    start = "ISBI2016_ISIC_Part"
    write_files(
        tmp_path,
        [f"{start}1_Training_Data/{A}.jpg", f"{start}1_Training_Data/{B}.jpg", f"{start}1_Test_Data/{C}.jpg"],
        [f"{start}1_Training_GroundTruth/{A}_Segmentation.png"],
        {
            f"{start}3_Training_GroundTruth.csv": f"{A},benign\n{B},malignant\n",
            f"{start}3_Test_GroundTruth.csv": f"{C},1.0\n",
        },
    )
    dataset = read_dataset(tmp_path)
    assert (dataset.name, dataset.licence, dataset.problems) == ("ISIC 2016", "CC0", [])
    assert facts(dataset) == {
        A: ("train", f"{A}_Segmentation.png", BENIGN),
        B: ("train", None, MEL),
        C: ("test", None, MEL),
    }


def test_isic_2017_with_its_superpixels_and_metadata(tmp_path):
    start = "ISIC-2017_Test_v2_"
    write_files(
        tmp_path,
        [f"{start}Data/{name}" for name in (f"{A}.jpg", f"{B}.jpg", f"{A}_superpixels.png")],
        [f"{start}Part1_GroundTruth/{A}_segmentation.png"],
        {
            f"{start}Part3_GroundTruth.csv": "image_id,melanoma,seborrheic_keratosis\n"
            f"{A},0.0,0.0\n{B},0.0,1.0\n",
            f"{start}Data/{start}Data_metadata.csv": f"image_id,age_approximate,sex\n{A},55,female\n",
        },
    )
    dataset = read_dataset(tmp_path, "test")
    assert facts(dataset) == {A: ("test", f"{A}_segmentation.png", NV), B: ("test", None, BKL)}
    assert dataset.cases[0].columns["sex"] == "female"
    with pytest.raises(InputError, match=r"no train split\. It has: test"):
        read_dataset(tmp_path, "train")


def test_isic_2018_task_1(tmp_path):
    masks = [
        f"ISIC2018_Task1_Validation_GroundTruth/{A}_segmentation.png",
        f"ISIC2018_Task2_Validation_GroundTruth/{A}_attribute_streaks.png",
    ]
    dataset = read_dataset(write_files(tmp_path, [f"ISIC2018_Task1-2_Validation_Input/{A}.jpg"], masks))
    assert (dataset.name, dataset.problems) == ("ISIC 2018 task 1", [])
    assert facts(dataset) == {A: ("validation", f"{A}_segmentation.png", UNKNOWN)}


def test_isic_2019_keys_its_downsampled_copies_by_the_plain_id(tmp_path):
    small = f"{A}_downsampled"
    texts = {
        "ISIC_2019_Training_GroundTruth.csv": "image,MEL,NV,BCC,AK,BKL,DF,VASC,SCC,UNK\n"
        f"{small},0.0,0.0,0.0,1.0,0.0,0.0,0.0,0.0,0.0\n{B},0.0,0.0,0.0,0.0,0.0,0.0,0.0,1.0,0.0\n",
        "ISIC_2019_Training_Metadata.csv": f"image,lesion_id\n{small},\n{B},BCN_0000001\n",
    }
    photos = [f"ISIC_2019_Training_Input/{name}.jpg" for name in (small, B)]
    cases = read_dataset(write_files(tmp_path, photos, texts=texts)).cases
    assert [(c.key, c.group, label(c)) for c in cases] == [
        (A, A, ("akiec", False, True)),
        (B, "BCN_0000001", SCC),
    ]


def test_isic_2020(tmp_path):
    texts = {
        "ISIC_2020_Training_GroundTruth.csv": "image_name,patient_id,diagnosis,benign_malignant,target\n"
        f"{A},IP_1,unknown,benign,0\n{B},IP_1,melanoma,malignant,1\n",
        "ISIC_2020_Training_Duplicates.csv": f"image_name_1,image_name_2\n{A},{B}\n",
    }
    dataset = read_dataset(write_files(tmp_path, [f"train/{A}.jpg", f"train/{B}.jpg"], texts=texts))
    assert (dataset.name, dataset.licence) == ("ISIC 2020", "CC BY-NC 4.0")
    assert [(c.split, c.group, label(c)) for c in dataset.cases] == [
        ("train", "IP_1", BENIGN),
        ("train", "IP_1", MEL),
    ]


@pytest.mark.parametrize("form", ["txt", "xlsx"])
def test_ph2(tmp_path, form):
    start = "PH2 Dataset images/IMD002/IMD002"
    masks = [f"{start}_lesion/IMD002_lesion.bmp", f"{start}_roi/IMD002_R1_Label4.bmp"]
    write_files(tmp_path, [f"{start}_Dermoscopic_Image/IMD002.bmp"], masks)
    if form == "txt":
        (tmp_path / "PH2_dataset.txt").write_text("|| IMD002 ||   ||  2 ||  1 |  AT |  A ||   3  5 ||\n")
    else:
        book = openpyxl.Workbook()
        book.active.append(["Legends"])
        book.active.append(
            ["Image Name", "Melanoma", "Asymmetry\n(0/1/2)", "Red", "Light-Brown", "Blue-Gray"]
        )
        book.active.append(["IMD002", "X", 1, None, "X", "X"])
        book.save(tmp_path / "PH2_dataset.xlsx")
    dataset = read_dataset(tmp_path)
    assert (dataset.name, dataset.problems) == ("PH2", [])
    assert facts(dataset) == {"IMD002": (None, "IMD002_lesion.bmp", MEL)}
    assert (dataset.cases[0].columns["asymmetry"], dataset.cases[0].columns["colors"]) == (
        "1",
        "light_brown;blue_gray",
    )


def test_a_users_folder_with_repeated_names(tmp_path):
    write_files(
        tmp_path,
        ["train/images/1.jpg", "val/images/1.jpg", "val/images/Roy.jpg"],
        ["train/masks/1.png", "val/masks/1.png", "val/masks/9.png"],
        {
            "train/t.csv": "image,dx,mm_per_pixel\n1,mel,0.02\n",
            "val/t.csv": "image,dx\n1,nv\n2,nv\n",
            "~$t.xlsx": "",
        },
    )
    dataset = read_dataset(tmp_path)
    first, second, third = dataset.cases
    assert (first.mask, label(first), first.mm_per_pixel) == (tmp_path / "train/masks/1.png", MEL, 0.02)
    assert (second.id, second.split, label(second)) == ("val/images/1.jpg", "validation", NV)
    assert third.key.startswith("sha256:") and "Roy" not in third.key
    assert [problem.names for problem in dataset.problems] == [
        ("val/masks/9.png",),
        ("2",),
        ("val/images/Roy.jpg",),
    ]


def test_a_table_as_the_data_set_picks_its_own_photos(tmp_path):
    write_files(
        tmp_path, ["a.jpg", "b.jpg"], texts={"one.csv": "image,dx\na,nv\n", "all.csv": "image,dx\na,mel\n"}
    )
    assert facts(read_dataset(tmp_path / "one.csv")) == {"a": (None, None, NV)}


def test_nothing_to_read(tmp_path):
    with pytest.raises(InputError, match="No photos"):
        read_dataset(tmp_path)
    with pytest.raises(InputError, match="does not exist"):
        read_dataset(tmp_path / "absent")


def test_the_real_isic_2017_has_its_published_counts(data):
    cases = read_dataset(data / "isic2017", "train").cases
    assert Counter(case.diagnosis for case in cases) == {"mel": 374, "bkl": 254, "nv": 1372}
    assert all(case.mask for case in cases)


def test_the_real_ham10000_has_its_published_counts(data):
    cases = read_dataset(data / "isic2018", "train").cases
    assert (len(cases), len({case.group for case in cases})) == (10015, 7470)
    assert sum(case.melanoma for case in cases) == 1113
