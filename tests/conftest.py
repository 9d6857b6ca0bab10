import os
from pathlib import Path

import pytest
from hypothesis import settings
from PIL import Image

from lesionkit.photo.synthetic import synthetic_sample

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real images."""
    if not os.environ.get("LESIONKIT_DATA"):
        pytest.skip("set LESIONKIT_DATA to run the tests on real images")
    return Path(os.environ["LESIONKIT_DATA"]).resolve()


@pytest.fixture(scope="session")
def sample():
    """The synthetic photo and its true mask. Shared by all tests, so copy before drawing on it."""
    return synthetic_sample()


@pytest.fixture
def sample_file(sample, tmp_path):
    path = tmp_path / "sample.jpg"
    Image.fromarray(sample[0]).save(path, quality=95)
    return path
