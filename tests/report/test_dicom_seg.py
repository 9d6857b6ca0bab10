import shutil
import subprocess

import pydicom
import pytest
from photo_files import dicom, make, scene
from plain_method import plain_analyzer

from lesionkit.batch.analyze import analyze_batch


def segmentation(tmp_path, content):
    analyze_batch(
        make(tmp_path / "in", {"a.dcm": content}), tmp_path, plain_analyzer(), exports=["dicom-seg"]
    )
    return tmp_path / "exports/dicom-seg/a_segmentation.dcm"


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="needs dicom3tools")
@pytest.mark.parametrize("tags", [{}, {"PatientName": "Müller^Jörg", "SpecificCharacterSet": "ISO_IR 100"}])
def test_the_validator_finds_no_error(tmp_path, tags):
    path = segmentation(tmp_path, dicom(scene((123, 91)), jpeg=True, PixelSpacing=[0.1, 0.1], **tags))
    verdict = subprocess.run(["dciodvfy", path], capture_output=True, text=True, errors="replace").stderr
    assert "Segmentation" in verdict and "Error" not in verdict, verdict


@pytest.mark.parametrize(
    ("characters", "name"),
    [
        ("ISO_IR 100", "Müller^Jörg"),
        ("ISO_IR 144", "Иванова^Анна"),
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎"),
        ("GB18030", "王^小东"),
        ("ISO_IR 192", "Nguyễn^Thị"),
    ],
)
def test_names_are_kept_in_any_character_set(tmp_path, characters, name):
    content = dicom(scene((96, 64)), SpecificCharacterSet=characters, PatientName=name, PatientID=name[:2])
    written = pydicom.dcmread(segmentation(tmp_path, content))
    assert (str(written.PatientName), written.PatientID) == (name, name[:2])


def test_oblong_pixels_keep_the_photos_own_grid(tmp_path):
    content = dicom(scene((200, 75)), PixelSpacing=[0.2, 0.1])
    mask = pydicom.dcmread(segmentation(tmp_path, content)).pixel_array
    assert mask.shape == (75, 200) and (mask == (scene((200, 75))[..., 0] < 160)).mean() > 0.97
