"""The day on which a photo was taken, by its own file's word."""

import datetime
import re
from typing import Literal

from PIL import ExifTags, Image

from lesionkit.photo.decode import format_of, open_image

_DICOM_DATES = ("AcquisitionDate", "AcquisitionDateTime", "ContentDate", "SeriesDate", "StudyDate")
# EXIF's plain DateTime is when the file was last edited, which says nothing of the visit.
_EXIF_DATES = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.DateTimeDigitized)
_DAY = re.compile(r"(\d{4})\D?(\d\d)\D?(\d\d)")
_UNSET_CLOCKS = {datetime.date(year, 1, 1) for year in (1900, 1970, 1980, 2000)}


def taken_on(data: bytes) -> tuple[datetime.date, Literal["dicom", "exif"]] | None:
    """None if the file gives no real date. Only its header is read."""
    source: Literal["dicom", "exif"] = "dicom" if format_of(data[:132]) == "DICOM" else "exif"
    try:
        texts = _dicom_dates(data) if source == "dicom" else _exif_dates(data)
    except Exception:  # a file that cannot be read gets its message from the analysis
        return None
    return next(((day, source) for text in texts if (day := _day(str(text)))), None)


def _dicom_dates(data: bytes) -> list[object]:
    from lesionkit.photo.dicom import read_tags

    return list(map(read_tags(data).get, _DICOM_DATES))


def _exif_dates(data: bytes) -> list[object]:
    exif = Image.Image.getexif(open_image(data))  # a PNG's own method would decode the picture
    return [tags.get(tag) for tag in _EXIF_DATES for tags in (exif.get_ifd(ExifTags.IFD.Exif), exif)]


def _day(text: str) -> datetime.date | None:
    try:
        day = (parts := _DAY.match(text.strip())) and datetime.date(*map(int, parts.groups()))
    except ValueError:
        return None
    return None if day in _UNSET_CLOCKS else day
