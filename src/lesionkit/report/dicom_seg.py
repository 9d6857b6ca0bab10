"""An outline as a DICOM segmentation that refers to its photo, and so names the same patient and study."""

import io
import warnings

import highdicom
from pydicom import Dataset
from pydicom.sr.coding import Code
from pydicom.uid import generate_uid

from lesionkit import __version__
from lesionkit.errors import InputError
from lesionkit.photo.decode import format_of
from lesionkit.photo.dicom import read_dataset
from lesionkit.study.folder import source_bytes
from lesionkit.study.store import Stored

_ABNORMAL_STRUCTURE = Code("49755003", "SCT", "Morphologically Abnormal Structure")
_LESION = Code("52988006", "SCT", "Lesion")
_ARTIFICIAL_INTELLIGENCE = Code("123110", "DCM", "Artificial Intelligence")
# The standard lets these be empty but not absent; anonymisers remove them all the same.
_MAY_BE_EMPTY = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex"),
    *("AccessionNumber", "StudyID", "StudyDate", "StudyTime"),
)


def segmentation_of(stored: Stored) -> bytes | None:
    """None if the photo is not DICOM or has no outline."""
    outline = stored.result.outline
    if not outline or format_of(content := source_bytes(stored)) != "DICOM":
        return None
    by_hand = stored.review == "corrected" or bool(stored.given_mask)
    algorithm = highdicom.AlgorithmIdentificationSequence(
        f"lesionkit {stored.result.method}", _ARTIFICIAL_INTELLIGENCE, __version__
    )
    file = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):  # about the source's own invalid values
            source = _mended(read_dataset(content))
            segment = highdicom.seg.SegmentDescription(
                segment_number=1,
                segment_label="Lesion",
                segmented_property_category=_ABNORMAL_STRUCTURE,
                segmented_property_type=_LESION,
                algorithm_type="MANUAL" if by_hand else "AUTOMATIC",
                algorithm_identification=None if by_hand else algorithm,
            )
            highdicom.seg.Segmentation(
                source_images=[source],
                pixel_array=outline.mask(),
                segmentation_type="BINARY",
                segment_descriptions=[segment],
                series_instance_uid=generate_uid(),
                series_number=1,
                sop_instance_uid=generate_uid(),
                instance_number=1,
                manufacturer="lesionkit",
                manufacturer_model_name="lesionkit",
                software_versions=__version__,
                device_serial_number="0",
            ).save_as(file)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"its tags do not allow a segmentation: {error}") from error
    return file.getvalue()


def _mended(source: Dataset) -> Dataset:
    for keyword in _MAY_BE_EMPTY:
        source.setdefault(keyword, "")
    source.pop("PixelSpacing", None)  # it would be copied without a slice thickness, which readers refuse
    # ISIC's files have these two in quotation marks.
    source.SOPClassUID = source.SOPClassUID.strip('"')
    source.Modality = source.get("Modality", "XC").strip('"')
    return source
