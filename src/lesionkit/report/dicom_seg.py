"""An outline as a DICOM segmentation that refers to its photo, and so names the same patient and study."""

import io
import warnings
from datetime import datetime
from typing import Any

import cv2
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.pixels import pack_bits
from pydicom.tag import Tag
from pydicom.uid import ExplicitVRLittleEndian, SegmentationStorage, generate_uid

from lesionkit import __version__
from lesionkit.errors import InputError
from lesionkit.photo.decode import format_of
from lesionkit.photo.dicom import read_tags
from lesionkit.photo.outline import Outline
from lesionkit.study.folder import source_bytes
from lesionkit.study.records import Stored

# The standard lets these be empty but not absent; anonymisers remove them all the same.
_ALWAYS_COPIED = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex", "PatientOrientation"),
    *("AccessionNumber", "StudyID", "StudyDate", "StudyTime", "ReferringPhysicianName"),
)
_COPIED = ("IssuerOfPatientID", "PatientAge", "StudyDescription")


def segmentation_of(stored: Stored) -> bytes | None:
    """None if the photo is not DICOM or has no outline."""
    outline = stored.result.outline
    if not outline or format_of(content := source_bytes(stored)) != "DICOM":
        return None
    by_hand = stored.review == "corrected" or bool(stored.given_mask)
    file = io.BytesIO()
    try:
        with warnings.catch_warnings(action="ignore"):  # about the source's own invalid values
            source = read_tags(content)
            segmentation = _item(
                **_identity(source),
                **_references(source),
                **_pixels(source, outline),
                SegmentSequence=[_segment(None if by_hand else f"lesionkit {stored.result.method}")],
            )
            segmentation.file_meta = FileMetaDataset()
            segmentation.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
            segmentation.save_as(file, enforce_file_format=True)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"its tags do not allow a segmentation: {error}") from error
    return file.getvalue()


def _item(**values: Any) -> Dataset:
    item = Dataset()
    for keyword, value in values.items():
        setattr(item, keyword, value)
    return item


def _code(value: str, scheme: str, meaning: str) -> list[Dataset]:
    return [_item(CodeValue=value, CodingSchemeDesignator=scheme, CodeMeaning=meaning)]


def _identity(source: Dataset) -> dict[str, Any]:
    """Names are decoded from the photo's character set and written in UTF-8, which holds them all."""
    now = datetime.now()
    copied = {key: source.get(key) or "" for key in _ALWAYS_COPIED}
    copied |= {key: source.get(key) for key in _COPIED if source.get(key)}
    return {
        "SpecificCharacterSet": "ISO_IR 192",
        **{key: str(value) if key.endswith("Name") else value for key, value in copied.items()},
        "StudyInstanceUID": source.StudyInstanceUID,
        "SOPClassUID": SegmentationStorage,
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": generate_uid(),
        "Modality": "SEG",
        "SeriesNumber": 1,
        "InstanceNumber": 1,
        "ContentDate": f"{now:%Y%m%d}",
        "ContentTime": f"{now:%H%M%S}",
        "ContentLabel": "LESION",
        "ContentDescription": "",
        "ContentCreatorName": "",
        "Manufacturer": "lesionkit",
        "ManufacturerModelName": "lesionkit",
        "SoftwareVersions": __version__,
        "DeviceSerialNumber": "0",
    }


def _references(source: Dataset) -> dict[str, Any]:
    photo = {
        "ReferencedSOPClassUID": source.SOPClassUID.strip('"'),  # ISIC's files have it in quotation marks.
        "ReferencedSOPInstanceUID": source.SOPInstanceUID,
    }
    purpose = _code("121322", "DCM", "Source image for image processing operation")
    derivation = _item(
        SourceImageSequence=[
            _item(**photo, PurposeOfReferenceCodeSequence=purpose, SpatialLocationsPreserved="YES")
        ],
        DerivationCodeSequence=_code("113076", "DCM", "Segmentation"),
    )
    frame = _item(
        DerivationImageSequence=[derivation],
        FrameContentSequence=[_item(DimensionIndexValues=1)],
        SegmentIdentificationSequence=[_item(ReferencedSegmentNumber=1)],
    )
    organisation = generate_uid()
    dimension = _item(
        DimensionOrganizationUID=organisation,
        DimensionIndexPointer=Tag("ReferencedSegmentNumber"),
        FunctionalGroupPointer=Tag("SegmentIdentificationSequence"),
    )
    series = _item(SeriesInstanceUID=source.SeriesInstanceUID, ReferencedInstanceSequence=[_item(**photo)])
    return {
        "SourceImageSequence": [_item(**photo)],
        "ReferencedSeriesSequence": [series],
        "DimensionOrganizationSequence": [_item(DimensionOrganizationUID=organisation)],
        "DimensionIndexSequence": [dimension],
        "SharedFunctionalGroupsSequence": [Dataset()],
        "PerFrameFunctionalGroupsSequence": [frame],
    }


def _pixels(source: Dataset, outline: Outline) -> dict[str, Any]:
    # The outline has square pixels, also where the photo's are oblong.
    stored_size = source.Columns, source.Rows
    mask = cv2.resize(outline.mask().astype("u1"), stored_size, interpolation=cv2.INTER_NEAREST_EXACT)
    return {
        "ImageType": ["DERIVED", "PRIMARY"],
        "SegmentationType": "BINARY",
        "SegmentsOverlap": "NO",
        "LossyImageCompression": "01" if source.get("LossyImageCompression") == "01" else "00",
        "PhotometricInterpretation": "MONOCHROME2",
        "NumberOfFrames": 1,
        "Rows": source.Rows,
        "Columns": source.Columns,
        "SamplesPerPixel": 1,
        "BitsAllocated": 1,
        "BitsStored": 1,
        "HighBit": 0,
        "PixelRepresentation": 0,
        "PixelData": pack_bits(mask),
    }


def _segment(algorithm: str | None) -> Dataset:
    return _item(
        SegmentNumber=1,
        SegmentLabel="Lesion",
        SegmentedPropertyCategoryCodeSequence=_code("49755003", "SCT", "Morphologically Abnormal Structure"),
        SegmentedPropertyTypeCodeSequence=_code("52988006", "SCT", "Lesion"),
        SegmentAlgorithmType="AUTOMATIC" if algorithm else "MANUAL",
        **({"SegmentAlgorithmName": algorithm} if algorithm else {}),
    )
