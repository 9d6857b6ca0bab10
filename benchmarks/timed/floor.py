"""Only decode a folder of photos, at reduced scale where the format has one, on every core."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image


def decode(path: Path) -> None:
    if path.suffix == ".dcm":
        from pydicom.pixels import pixel_array

        pixel_array(path)
        return
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.register_heif_opener()
    with Image.open(path) as image:
        image.draft("RGB", (256, 192))
        image.load()


with ThreadPoolExecutor(os.cpu_count()) as threads:
    list(threads.map(decode, Path(sys.argv[1]).iterdir()))
