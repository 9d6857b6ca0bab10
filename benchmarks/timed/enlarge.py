"""Save one photo at so many megapixels, in the format that the new name ends in."""

import sys

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener
from pydicom import Dataset
from pydicom.uid import DermoscopicPhotographyImageStorage

source, megapixels, target = sys.argv[1:]
image = Image.open(source).convert("RGB")
image = ImageOps.scale(image, (1e6 * float(megapixels) / image.width / image.height) ** 0.5)
if target.endswith(".dcm"):
    dataset = Dataset()
    dataset.SOPClassUID = DermoscopicPhotographyImageStorage
    dataset.set_pixel_data(np.asarray(image), "RGB", 8)
    dataset.save_as(target, enforce_file_format=True)
elif target.endswith(".heic"):
    register_heif_opener()
    image.save(
        target, quality=60, tile_size=512, enc_params={"preset": "ultrafast"}
    )  # in tiles, as phones do
else:
    image.save(target, quality=92, compress_level=1)
