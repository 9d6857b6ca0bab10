"""What differs between cameras: colour, light, sharpness, noise and compression."""

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from lesionkit.train.augment.framing import log_uniform
from lesionkit.train.store import Sample

LEVELS = np.linspace(0, 1, 256)[:, None]


def curved(sample: Sample, curves: np.ndarray) -> Sample:
    """Map `LEVELS` to `curves`: one column for all channels, or one for each."""
    table = (255 * curves).clip(0, 255).astype(np.uint8)
    return Sample(cv2.LUT(sample.pixels, table[:, None]), sample.mask)


def colour(sample: Sample, rng: Generator) -> Sample:
    """Exposure, contrast, white balance and saturation."""
    saturation = log_uniform(rng, 0.7, 1.4)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.02, (3, 3))
    mixed = Sample(cv2.transform(sample.pixels, mixing), sample.mask)
    curves = LEVELS ** (log_uniform(rng, 0.7, 1.45) * np.exp(rng.normal(0, 0.04, 3)))
    # Exposure is drawn about the picture's own level, so that a steep curve does not also darken it.
    level = np.array(cv2.mean(mixed.pixels)[:3]).clip(20, 255)
    gain = level / 255 / curves[level.astype(int), range(3)] * np.exp(rng.normal(0, 0.06, 3))
    return curved(mixed, curves * gain * rng.uniform(0.75, min(1.25, 255 / level.max())))


def device(sample: Sample, rng: Generator) -> Sample:
    """Another device's idea of the colour of skin: anything from yellow to pink to bluish white."""
    skin = np.percentile(sample.pixels[::12, ::12].reshape(-1, 3), 80, axis=0) + 4
    green = rng.uniform(0.62, 1.0)
    gains = np.array([1, green, green * rng.uniform(0.78, 1.14)]) * rng.uniform(165, 245) / skin
    return curved(sample, LEVELS * gains.clip(0.6, 1.6))


def dark_skin(sample: Sample, rng: Generator) -> Sample:
    """More melanin everywhere: it absorbs blue most, and the lesion stands out less."""
    depth = rng.uniform(0.3, 1.0)
    return curved(sample, LEVELS ** (1 - 0.25 * depth) * np.exp(-depth * np.array([0.65, 0.95, 1.2])))


def haze(sample: Sample, rng: Generator) -> Sample:
    """A veil of stray light or a misted glass, too thin for the gate to tell from a pale lesion."""
    veil = rng.uniform(0.05, 0.45)
    return curved(sample, (1 - veil) * LEVELS + veil * rng.uniform(0.75, 1))


def grey(sample: Sample, rng: Generator) -> Sample:
    return Sample(
        cv2.cvtColor(cv2.cvtColor(sample.pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB), sample.mask
    )


def shading(sample: Sample, rng: Generator) -> Sample:
    """Uneven light."""
    coarse = rng.uniform(rng.uniform(130, 230), 255, (3, 3, 1)).astype(np.uint8).repeat(3, axis=2)
    light = cv2.resize(coarse, sample.mask.shape[::-1], interpolation=cv2.INTER_CUBIC)
    return Sample(cv2.multiply(sample.pixels, light, scale=1 / 235), sample.mask)


def resolution(sample: Sample, rng: Generator) -> Sample:
    """A smaller, compressed file, enlarged again."""
    factor = rng.uniform(0.35, 1.0)
    small = cv2.resize(sample.pixels, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
    small = jpeg(Sample(small, sample.mask), rng).pixels
    return Sample(cv2.resize(small, sample.mask.shape[::-1], interpolation=cv2.INTER_CUBIC), sample.mask)


def sharpness(sample: Sample, rng: Generator) -> Sample:
    """Anything from a slight blur to a camera's sharpening."""
    blurred = cv2.GaussianBlur(sample.pixels, (5, 5), rng.uniform(0.7, 1.3))
    amount = rng.uniform(-1, 1.2)
    return Sample(cv2.addWeighted(sample.pixels, 1 + amount, blurred, -amount, 0), sample.mask)


def noise(sample: Sample, rng: Generator) -> Sample:
    grain = np.frombuffer(rng.bytes(sample.pixels.size), np.uint8).reshape(sample.pixels.shape)
    strength = rng.uniform(0.01, 0.07)
    return Sample(cv2.addWeighted(sample.pixels, 1, grain, strength, -127.5 * strength), sample.mask)


def jpeg(sample: Sample, rng: Generator) -> Sample:
    quality = int(rng.integers(50, 96))
    _, data = cv2.imencode(".jpg", sample.pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return Sample(np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR)), sample.mask)


def palette(sample: Sample, rng: Generator) -> Sample:
    """A few colours without dithering, which turns faint pigment into flat bands."""
    image = Image.fromarray(sample.pixels)
    # Choosing the colours is the slow part, and a sample of the pixels serves.
    colours = image.resize((64, 48), Image.Resampling.NEAREST).quantize(round(log_uniform(rng, 48, 256)))
    banded = image.quantize(palette=colours, dither=Image.Dither.NONE)
    return Sample(np.array(banded.convert("RGB")), sample.mask)
