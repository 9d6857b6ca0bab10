import pytest
from browsing import chromium, serving, visiting
from page_steps import open_photo

from lesionkit.web.app import create_app


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def url():
    with serving(create_app()) as address:
        yield address


@pytest.fixture
def page(browser, url, sample_file):
    with visiting(browser, url) as opened:
        open_photo(opened, sample_file)
        yield opened
