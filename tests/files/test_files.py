import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesionkit.files.atomic import atomic_file, write_atomically
from lesionkit.files.spreadsheet import csv_text
from lesionkit.study.names import output_stems


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_atomically(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "a.txt") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_cells():
    row = {
        "=a": "=1+1",
        "b": "@x",
        "c": "-2+3",
        "d": "-2.5",
        "e": None,
        "f": False,
        "g": float("nan"),
        "h": 'a,"b',
    }
    header, cells = csv.reader(io.StringIO(csv_text([row])))
    assert header[0] == "'=a" and cells == ["'=1+1", "'@x", "'-2+3", "-2.5", "", "false", "", 'a,"b']


@given(st.lists(st.from_regex(r"[xX](\.(jpg|png|JPG)){1,3}", fullmatch=True), unique=True, max_size=12))
def test_no_two_photos_share_a_stem_on_any_file_system(images):
    assert len({stem.lower() for stem in output_stems(images)}) == len(images)
