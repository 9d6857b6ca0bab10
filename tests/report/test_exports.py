import csv

import cv2
import numpy as np
import pandas
import pydicom
import pytest
from photo_files import dicom, make, scene
from plain_method import PROBABILITIES, SIZE, disc, files_of, photo_of, plain_analyzer
from pycocotools.coco import COCO

from lesionkit.batch.analyze import analyze_batch
from lesionkit.batch.review import Review
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import overlap
from lesionkit.models.card import Card
from lesionkit.photo.masks import read_mask
from lesionkit.report.exports import write_exports
from lesionkit.study.folder import ResultsFolder

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture
def out(tmp_path):
    files = {
        "ISIC_0000001.png": photo_of(40),
        "sub/ISIC_0000002.png": photo_of(25),
        "ISIC_0000003.png": photo_of(0),
    }
    make(tmp_path / "in", files | {"ISIC_0000004.png": b"?"})
    analyze_batch(tmp_path / "in", tmp_path / "out", plain_analyzer(), exports=["coco,yolo", "isic"])
    return tmp_path / "out"


def test_coco(out):
    coco = COCO(out / "exports/coco.json")
    images = {image["file_name"]: coco.imgToAnns[number] for number, image in coco.imgs.items()}
    assert len(images) == 3 and images["ISIC_0000003.png"] == []
    (annotation,) = images["sub/ISIC_0000002.png"]
    assert overlap(disc(25), coco.annToMask(annotation) > 0).jaccard > 0.97
    assert annotation["bbox"] == [75, 50, 50, 50]


def test_yolo(out):
    labels = files_of(out / "exports/yolo/labels")
    assert labels["ISIC_0000003.txt"] == b"" and len(labels) == 3
    category, *shares = map(float, labels["ISIC_0000001.txt"].split())
    polygon = (np.reshape(shares, (-1, 2)) * SIZE).astype(np.float32)
    assert category == 0 and cv2.contourArea(polygon) == pytest.approx(disc(40).sum(), abs=1)
    assert [*polygon.min(axis=0), *polygon.max(axis=0)] == pytest.approx([60, 35, 140, 115], abs=0.001)


def test_isic_scores_are_balanced_and_withheld_rows_are_equal(out):
    priors = (0.1, 0.65, 0.05, 0.05, 0.05, 0.05, 0.05)
    card = Card("", "diagnosis", (1, 1), classes=tuple(PROBABILITIES)[:7], priors=priors)
    (line,) = write_exports(ResultsFolder(out), ["isic"], card)
    with (out / "exports/isic.csv").open() as file:
        header, *rows = csv.reader(file)
    scores = {image: np.array(cells, float) for image, *cells in rows}
    assert header == ["image", "MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"] and line.endswith(": 3.")
    odds = np.divide(list(PROBABILITIES.values())[:7], priors)
    assert scores["ISIC_0000001"] == pytest.approx(odds / odds.sum(), rel=1e-5)
    assert scores["ISIC_0000003"] == pytest.approx([1 / 7] * 7, rel=1e-5) and len(scores) == 4


def test_the_isic_scorer_reads_the_export(out, monkeypatch):
    parse_csv = pytest.importorskip("isic_challenge_scoring.load_csv").parse_csv
    monkeypatch.setattr(pandas.DataFrame, "applymap", pandas.DataFrame.map, raising=False)  # its old name
    with (out / "exports/isic.csv").open() as file:
        table = parse_csv(file, pandas.Index(["MEL", "NV", "BCC", "AKIEC", "BKL", "DF", "VASC"]))
    assert len(table) == 4 and table.loc["ISIC_0000001", "MEL"] == pytest.approx(0.2)


@pytest.mark.parametrize("rerun", [False, True])
def test_exports_follow_the_review(out, rerun):
    review = Review(out, plain_analyzer())
    review.exclude("ISIC_0000001.png")
    analyze_batch(out.parent / "in", out, plain_analyzer()) if rerun else review.write_report()
    assert len(COCO(out / "exports/coco.json").anns) == 1
    assert "ISIC_0000001.txt" not in files_of(out / "exports/yolo/labels")


def assert_segmentation_matches(source, out):
    highdicom = pytest.importorskip("highdicom")
    segmentation = highdicom.seg.segread(out / f"exports/dicom-seg/{source.stem}_segmentation.dcm")
    original = pydicom.dcmread(source)
    pixels = segmentation.get_pixels_by_source_instance(
        [original.SOPInstanceUID], ignore_spatial_locations=True
    )
    assert (
        pixels[0, ..., 0] == read_mask(out / f"masks/{source.stem}_segmentation.png")
    ).all() and pixels.any()
    assert segmentation.StudyInstanceUID == original.StudyInstanceUID


def test_dicom_seg(tmp_path):
    files = {"a.dcm": dicom(scene((123, 91)), jpeg=True, PixelSpacing=[0.1, 0.1]), "b.png": photo_of(20)}
    analyze_batch(make(tmp_path / "in", files), tmp_path / "out", plain_analyzer(), exports=["dicom-seg"])
    assert list(files_of(tmp_path / "out/exports")) == ["dicom-seg/a_segmentation.dcm"]
    assert_segmentation_matches(tmp_path / "in/a.dcm", tmp_path / "out")


@pytest.mark.filterwarnings("ignore")
def test_dicom_seg_of_real_files_with_invalid_tags(data, tmp_path):
    source = data / "dicom/ISIC_0165178.dcm"
    analyze_batch(source, tmp_path, plain_analyzer(), exports=["dicom-seg"])
    assert_segmentation_matches(source, tmp_path)


def test_an_unknown_format_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="coco, yolo"):
        analyze_batch(tmp_path, tmp_path / "out", plain_analyzer(), exports=["voc"])
    assert not (tmp_path / "out").exists()
