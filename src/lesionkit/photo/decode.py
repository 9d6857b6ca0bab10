"""Open a file by its content, within the limits, and name the cause when that fails."""

import io
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile

from lesionkit.errors import InputError
from lesionkit.photo.geometry import Size

MAX_PIXELS = 200_000_000
MAX_BYTES = 500_000_000
_TOO_MANY_PIXELS = f"the limit is {MAX_PIXELS // 10**6} megapixels"
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
# Naming a file's format spares the import of all Pillow's readers, and keeps out those that run programs.
_SIGNATURES = {
    b"\xff\xd8": "JPEG",
    b"\x89PNG": "PNG",
    b"BM": "BMP",
    b"II": "TIFF",
    b"MM": "TIFF",
    b"RIFF": "WEBP",
    b"GIF8": "GIF",
}
# Canon, Fujifilm, Minolta, Olympus, Panasonic and Sigma.
_RAW_SIGNATURE = re.compile(rb"(?s)II\*\0....CR|....ftypcrx|FUJIFILM|\0MRM|IIR[OS]|MMOR|IIU\0|FOVb")
_SENSOR = (32803, 34892)  # TIFF's numbers for a colour filter array and for linear raw values

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
Image.preinit()


class PhotoError(InputError):
    """A file that cannot be read as a photo or a mask."""


@contextmanager
def naming_the_cause() -> Iterator[None]:
    """Decoders raise every kind of exception on a damaged file."""
    try:
        yield
    except PhotoError:
        raise
    except InputError as error:
        raise PhotoError(str(error)) from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(f"The picture is too large; {_TOO_MANY_PIXELS}.") from error
    except UnidentifiedImageError as error:
        raise PhotoError("The file's header is truncated, damaged or of a kind that is not read.") from error
    except MemoryError as error:
        raise PhotoError("There is not enough memory to decode the picture.") from error
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        raise PhotoError(f"The picture cannot be decoded: {cause}.") from error


def file_bytes(source: str | os.PathLike[str] | bytes | bytearray | memoryview) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        _check_length(len(source))
        return bytes(source)
    try:
        status = Path(source).stat()
        if not stat.S_ISREG(status.st_mode):
            raise PhotoError("This is not an ordinary file.")
        _check_length(status.st_size)
        return Path(source).read_bytes()
    except OSError as error:
        raise PhotoError(f"The file cannot be opened: {error.strerror}.") from error


def _check_length(length: int) -> None:
    if not length:
        raise PhotoError("The file is empty.")
    if length > MAX_BYTES:
        raise PhotoError(f"The file has {length / 1e6:,.0f} MB; the limit is {MAX_BYTES // 10**6} MB.")


def check_size(size: Size) -> None:
    if size[0] * size[1] > MAX_PIXELS:
        raise PhotoError(f"The picture has {size[0]} × {size[1]} pixels; {_TOO_MANY_PIXELS}.")
    if not size[0] * size[1]:
        raise PhotoError("The picture has no pixels.")


def format_of(head: bytes) -> str | None:
    """From a file's first 132 bytes."""
    if head[128:132] == b"DICM":
        return "DICOM"
    if head[4:8] == b"ftyp":
        return "AVIF" if b"avif" in head[8:32] else "HEIF" if head[8:12] in _HEIF_BRANDS else None
    return next((name for signature, name in _SIGNATURES.items() if head.startswith(signature)), None)


def _is_raw_tiff(data: bytes) -> bool:
    """Most raw formats are TIFF files that begin with a thumbnail, or hold the sensor's own values."""
    tags = Image.Exif()
    tags.load(data)
    tag = ExifTags.Base
    is_thumbnail = tags.get(tag.NewSubfileType, 0) & 1
    return bool(is_thumbnail or tag.DNGVersion in tags or tags.get(tag.PhotometricInterpretation) in _SENSOR)


def open_image(data: bytes) -> ImageFile:
    """Reads only the header."""
    kind = format_of(data[:132])
    if _RAW_SIGNATURE.match(data) or (kind == "TIFF" and _is_raw_tiff(data)):
        raise PhotoError("The file is a camera's raw file, which is not read. Export it as a JPEG.")
    if kind in (None, "DICOM"):
        raise PhotoError("The file is not a JPEG, PNG, BMP, TIFF, WebP, HEIC or DICOM picture.")
    if kind == "HEIF":
        try:
            import pillow_heif
        except ImportError as error:
            raise PhotoError("Reading HEIC needs pillow-heif: pip install pillow-heif") from error
        pillow_heif.register_heif_opener()
    image = Image.open(io.BytesIO(data), formats=[str(kind)])
    check_size(image.size)
    return image
