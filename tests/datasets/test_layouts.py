"""Data sets as their publishers, and as clinics, lay them out."""

import json

import pytest
from made_data import SIZE, lesion, write_files

from lesionkit.datasets import match
from lesionkit.datasets.check import check_dataset
from lesionkit.datasets.read import read_dataset
from lesionkit.datasets.table import read_table
from lesionkit.models.card import Card
from lesionkit.photo.masks import mask_png
from lesionkit.photo.outline import Outline

A, B, C = "ISIC_0000001", "ISIC_0000002", "ISIC_0000003"
HASH = "rf.0123456789abcdef0123456789abcde"


def facts(dataset, *names):
    assert dataset.problems == []
    return [tuple(getattr(case, name) for name in names) for case in dataset.cases]


def test_milk10k(tmp_path):
    lesions = {
        "IL_0000005": "1.0,0.0,0.0,0.0",
        "IL_0000006": "0.0,1.0,0.0,0.0",
        "IL_0000007": "0.0,0.0,1.0,0.0",
    }
    lesions["IL_0000008"] = "0.0,0.0,0.0,1.0"
    kinds = ("clinical: close-up", "dermoscopic")
    photos = [(own, kind, f"ISIC_{n}{own[-6:]}") for own in lesions for n, kind in enumerate(kinds)]
    texts = {
        "MILK10k_Training_GroundTruth.csv": "lesion_id,MEL,SCCKA,INF,MAL_OTH\n"
        + "".join(f"{own},{cells}\n" for own, cells in lesions.items()),
        "MILK10k_Training_Metadata.csv": "lesion_id,image_type,isic_id,skin_tone_class\n"
        + "".join(f"{','.join(photo)},0\n" for photo in photos),
    }
    write_files(
        tmp_path, [f"MILK10k_Training_Input/{own}/{name}.jpg" for own, _, name in photos], texts=texts
    )
    dataset = read_dataset(tmp_path)
    assert facts(dataset, "kind", "group", "skin_tone")[:2] == [
        ("camera", "IL_0000005", "MILK10k 0"),
        ("dermoscopic", "IL_0000005", "MILK10k 0"),
    ]
    assert facts(dataset, "split", "diagnosis", "melanoma", "malignant")[::2] == [
        ("test", "mel", True, True),
        ("validation", "scc", False, True),
        ("train", None, False, False),
        ("train", None, None, True),
    ]


@pytest.mark.parametrize("place", ["benign/{}.json", "Descriptions/{}"])
def test_json_files_of_the_isic_archive_outrank_the_folders_name(tmp_path, place):
    clinical = {"diagnosis": "melanoma", "clin_size_long_diam_mm": 6.0}
    contents = {
        A: {"meta": {"clinical": clinical, "unstructured": {"diagnosis": "?MM"}}},
        B: {
            "metadata": {"clinical": {"diagnosis_1": "Benign"}, "acquisition": {"image_type": "dermoscopic"}}
        },
        C: {"meta": {"clinical": {"diagnosis": None}}},
    }
    texts = {place.format(name): json.dumps(content) for name, content in contents.items()}
    dataset = read_dataset(write_files(tmp_path, [f"benign/{name}.jpg" for name in contents], texts=texts))
    assert facts(dataset, "melanoma", "kind") == [(True, None), (False, "dermoscopic"), (None, None)]
    assert dataset.cases[0].columns["clin_size_long_diam_mm"] == "6.0"


@pytest.mark.parametrize(
    "texts",
    [
        {
            "train-metadata.csv": "isic_id,target,iddx_1,iddx_3,tbp_tile_type\n"
            f"{A},1,Malignant,Melanoma in situ,3D: XP\n{B},1,Malignant,Basal cell carcinoma,3D: XP\n",
            "sample_submission.csv": f"isic_id,target\n{A},0\n",
        },
        {
            "ISIC_2024_Training_GroundTruth.csv": f"isic_id,malignant\n{A},1.0\n{B},1.0\n",
            "ISIC_2024_Training_Supplement.csv": "isic_id,iddx_full,iddx_3\n"
            f"{A},Malignant::Melanoma Invasive,Melanoma Invasive\n{B},,Basal cell carcinoma\n",
        },
    ],
)
def test_isic_2024(tmp_path, texts):
    dataset = read_dataset(write_files(tmp_path, [f"image/{A}.jpg", f"image/{B}.jpg"], texts=texts))
    assert facts(dataset, "diagnosis", "kind") == [("mel", "camera"), ("bcc", "camera")]


def test_derm7pt(tmp_path):
    texts = {
        "meta/meta.csv": "case_num,diagnosis,seven_point_score,clinic,derm,case_id\n"
        "1,melanoma (less than 0.76 mm),5,NEL/NEL025.JPG,NEL/Nel026.jpg,\n"
        "2,miscellaneous,0,FCl/x.jpg,FCl/x.jpg,\n",
        "meta/train_indexes.csv": "indexes\n1\n",
        "meta/test_indexes.csv": "indexes\n0\n",
    }
    photos = ["images/FCL/x.jpg", "images/NEL/NEL025.JPG", "images/NEL/Nel026.jpg"]
    assert facts(
        read_dataset(write_files(tmp_path, photos, texts=texts)), "kind", "split", "group", "melanoma"
    ) == [
        ("dermoscopic", "train", "2", False),
        ("camera", "test", "1", True),
        ("dermoscopic", "test", "1", True),
    ]


def test_ddi(tmp_path):
    text = (
        ",DDI_ID,DDI_file,skin_tone,malignant,disease\n0,1,000001.png,56,True,melanoma-in-situ\n"
        "1,2,000002.png,12,True,mycosis-fungoides\n2,3,000003.png,34,False,trichilemmoma\n"
    )
    write_files(tmp_path, [f"00000{n}.png" for n in (1, 2, 3)], texts={"ddi_metadata.csv": text})
    assert facts(read_dataset(tmp_path), "melanoma", "malignant", "skin_tone", "kind") == [
        (True, True, "Fitzpatrick V-VI", "camera"),
        (False, True, "Fitzpatrick I-II", "camera"),
        (False, False, "Fitzpatrick III-IV", "camera"),
    ]


def test_fitzpatrick17k(tmp_path):
    text = (
        "md5hash,fitzpatrick_scale,fitzpatrick_centaur,label,nine_partition_label,three_partition_label,qc,url,"
        "url_alphanum\n5e82,3,3,lentigo maligna,malignant melanoma,malignant,,http://a/b.jpg,httpab.jpg\n"
        "fa29,-1,1,photodermatoses,inflammatory,non-neoplastic,,http://a/c.jpg,httpac.jpg\n"
    )
    write_files(tmp_path, ["data/5e82.jpg", "data/fa29.jpg"], texts={"fitzpatrick17k.csv": text})
    assert facts(read_dataset(tmp_path), "melanoma", "skin_tone") == [
        (True, "Fitzpatrick III"),
        (False, None),
    ]


ONE, COPY, OTHER = f"{A}_jpg.{HASH}1.jpg", f"{A}_jpg.{HASH}2.jpg", f"IMG_7_JPG.{HASH}3.jpg"


@pytest.mark.parametrize("form", ["folders", "_classes.csv", "_annotations.csv", "_annotations.coco.json"])
def test_a_roboflow_export_keeps_its_isic_ids(tmp_path, form):
    classes = {ONE: "melanoma", COPY: "melanoma", OTHER: "basal cell carcinoma"}
    coco = {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(classes)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(classes.values())],
        "annotations": [{"image_id": n, "category_id": n} for n in range(3)],
    }
    texts = {
        "_classes.csv": f"filename, basal cell carcinoma, melanoma\n"
        f"{ONE}, 0, 1\n{COPY}, 0, 1\n{OTHER}, 1, 0\n",
        "_annotations.csv": "filename,width,class\n" + "".join(f"{n},9,{c}\n" for n, c in classes.items()),
        "_annotations.coco.json": json.dumps(coco),
    }
    photos = [
        f"valid/{own}/{name}" if form == "folders" else f"valid/{name}" for name, own in classes.items()
    ]
    write_files(
        tmp_path, photos, texts={f"valid/{name}": text for name, text in texts.items() if name == form}
    )
    dataset = read_dataset(tmp_path)
    assert [(c.split, c.group, c.diagnosis) for c in dataset.cases] == [
        ("validation", "IMG_7", "bcc"),
        *[("validation", A, "mel")] * 2,
    ]
    found = check_dataset(dataset, [Card("mine", "outline", (8, 8), trained_on=frozenset({A}))])
    assert "trained the model" in found[-1] and len(found[-1].names) == 2


def test_a_table_of_the_original_names_serves_roboflows_copies(tmp_path):
    write_files(tmp_path, [ONE, COPY, OTHER], texts={"t.csv": f"image,dx\n{A},mel\nIMG_7.jpg,nv\n"})
    assert facts(read_dataset(tmp_path), "diagnosis") == [("nv",), ("mel",), ("mel",)]


def test_a_folder_for_each_diagnosis(tmp_path):
    folders = ["test/0_Melanoma", "train/benign", "train/malignant", "train/odd ones"]
    dataset = read_dataset(write_files(tmp_path, [f"{folder}/1.jpg" for folder in folders]))
    assert [(case.melanoma, case.malignant) for case in dataset.cases] == [
        *((True, True), (False, False), (None, True), (None, None))
    ]
    assert 'unknown diagnosis "folder=odd ones"' in dataset.problems[0]


@pytest.mark.parametrize("folders", [["MM"], ["AK", "JB"], ["SK", "MM", "JB", "TR", "PL"]])
def test_patients_initials_are_no_diagnoses(tmp_path, folders):
    dataset = read_dataset(write_files(tmp_path, [f"{folder}/1.jpg" for folder in folders]))
    assert not any(case.labelled for case in dataset.cases)


@pytest.mark.parametrize("name", ["HAM10000_metadata", "labels.txt", "export.tab"])
def test_a_table_is_known_by_its_content(tmp_path, name):
    texts = {name: "image_id\tdx\na\tmel\n", "LICENSE": "Each\nimage\nis free, as in\nimage, name\n"}
    dataset = read_dataset(write_files(tmp_path, ["a.jpg"], texts=texts))
    assert facts(dataset, "diagnosis") == [("mel",)]
    assert "Other files, passed over (1): LICENSE" in dataset.understood


@pytest.mark.parametrize(
    "mask", ["masks/{}/1.jpg", "{}/masks/1.jpg", "{}/Wahrheit/1.png", "{}/images/1_gt.bmp"]
)
def test_masks_that_are_named_as_their_photos(tmp_path, mask):
    masks = [mask.format(split) for split in ("test", "train")]
    write_files(tmp_path, ["test/images/1.jpg", "train/images/1.jpg"], masks)
    assert facts(read_dataset(tmp_path), "mask") == [(tmp_path / name,) for name in masks]


def test_lesionkits_own_masks_are_not_the_truth(tmp_path):
    (write_files(tmp_path, ["a.jpg"]) / "a_segmentation.png").write_bytes(
        mask_png(Outline.from_mask(lesion(0)[1]), SIZE)
    )
    dataset = read_dataset(tmp_path)
    assert dataset.cases[0].mask is None and "lesionkit's own" in dataset.problems[0]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("photos/anna/1.jpg,Anna", {}),
        ("D:\\photos\\anna\\1.jpg,Anna", {}),
        ("D:\\photos\\carl\\1.jpg,Carl\nD:\\photos\\ben\\2.jpg,Ben", {"2.jpg": "Ben"}),
        ("anna/1.jpg,Anna\nben/1.jpg,Ben", {"1.jpg": "Ben"}),
        ("1.jpg,Anna\n1.jpg,Ben", {"1.jpg": "Ben"}),
        ("D:\\before the move\\1.jpg,Ben", {"1.jpg": "Ben"}),
    ],
)
def test_a_row_for_another_folders_photo_is_not_taken(tmp_path, rows, expected):
    photos = ["photos/anna/1.jpg", "photos/ben/1.jpg", "photos/ben/2.jpg"]
    table = read_table(write_files(tmp_path, photos, texts={"t.csv": f"image,patient\n{rows}\n"}) / "t.csv")
    paths = {name: tmp_path / "photos/ben" / name for name in ("1.jpg", "2.jpg")}
    found = table.match(paths, paths)
    assert {name: row.patient_id for name, row in found.rows.items()} == expected
    assert found.row_problems


@pytest.mark.parametrize("cell", ["P{}/1.jpg", "1.jpg", "D:/clinic/P{}/1"])
def test_matching_looks_at_each_namesake_a_few_times(tmp_path, monkeypatch, cell):
    count, looks = 500, []
    for name in ("_next_folder", "_any_folder", "_suffix", "_name_used"):
        trait = getattr(match, name)
        monkeypatch.setattr(match, name, lambda *args, trait=trait: looks.append(1) or trait(*args))
    (tmp_path / "t.csv").write_text(
        "image,patient\n" + "".join(f"{cell.format(n)},P{n}\n" for n in range(count))
    )
    rows = read_table(tmp_path / "t.csv").match(f"P{n}/1.jpg" for n in range(count)).rows
    assert all(rows[f"P{n}/1.jpg"].patient_id == f"P{n}" for n in range(count))
    assert count <= len(looks) < 10 * count


def test_what_is_not_read_or_not_agreed_is_named(tmp_path):
    texts = {"labels.json": '[{"image": "a", "dx": "mel"}]', "a.json": '{"shapes": []}', "b.json": "{"}
    texts |= {"one.csv": "image,split\na,train\nb,test\n", "two.csv": "image,split\na,test\n"}
    dataset = read_dataset(write_files(tmp_path, ["a.jpg", "b.jpg"], texts=texts))
    named = [name for problem in dataset.problems for name in problem.names]
    assert sorted(named) == ["a.jpg (split)", "a.json", "b.json", "labels.json"]


@pytest.mark.parametrize(
    ("histology", "expected"),
    [
        ("patient,lesion,dx\nA,1,mel\nB,2,nv\n", ["mel", None, "nv"]),
        ("lesion,dx\n1,mel\n2,nv\n", [None, None, "nv"]),
    ],
)
def test_a_table_of_lesions_is_joined_only_where_it_names_one(tmp_path, histology, expected):
    texts = {"photos.csv": "image,patient,lesion\na,A,1\nb,B,1\nc,B,2\n", "histology.csv": histology}
    dataset = read_dataset(write_files(tmp_path, ["a.jpg", "b.jpg", "c.jpg"], texts=texts))
    assert [case.diagnosis for case in dataset.cases] == expected
