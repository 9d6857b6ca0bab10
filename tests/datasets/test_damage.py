"""A damaged table or mask is read, or refused with a message; nothing else happens."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from photo_files import encoded

from lesionkit.datasets.table import read_table
from lesionkit.errors import InputError
from lesionkit.photo.masks import read_mask

TABLE = b"Visits\n\nPhoto;MRN;Date;dx;mm/px\na/1.jpg;P1;01/02/2026;SSM;0,02\nC:\\b\\1;p1;13 May 26;nv;\n"
PIECES = [
    b"",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"../",
    b"image",
    b"1e999",
    b"99999999999",
    b"\xc2\xb2",
]
SEEDED = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@SEEDED
@given(
    st.lists(st.tuples(st.integers(0, len(TABLE)), st.integers(0, 9), st.sampled_from(PIECES)), max_size=4)
)
def test_every_row_of_a_damaged_table_is_paired_or_named(tmp_path_factory, edits):
    path, content = tmp_path_factory.getbasetemp() / "damaged.csv", bytearray(TABLE)
    for start, length, piece in edits:
        content[start : start + length] = piece
    path.write_bytes(content)
    with suppress(InputError):
        table = read_table(path)
        match = table.match(photos := {name: path.parent / name for name in ("a/1.jpg", "b/1.jpg")}, photos)
        assert len(match.rows) + len(match.unmatched_photos) == 2
        assert match.rows or len(match.unmatched_rows + match.ambiguous) == len(table.rows)


@SEEDED
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 4), st.integers(1, 4), st.just(3))), st.sampled_from([1, 12])
)
def test_any_patchwork_is_a_mask_or_is_named(patches, zoom):
    pixels = patches.repeat(zoom, axis=0).repeat(zoom, axis=1)
    try:
        assert read_mask(encoded(pixels)).shape == pixels.shape[:2]
    except InputError as error:
        assert str(error).startswith("The mask")
