"""docs/columns.md against the file that `analyze` writes."""

import re

from plain_method import photo_of, plain_analyzer, rows_of

from lesionkit.batch.analyze import analyze_batch
from lesionkit.report.reference import columns_page


def test_the_page_defines_every_column_and_no_other(tmp_path):
    (tmp_path / "mole.png").write_bytes(photo_of(40))
    analyze_batch([tmp_path / "mole.png"], tmp_path / "out", plain_analyzer(texture=True))
    first_cells = re.findall(r"^\| (`.*?) \|", columns_page().split("## Warnings")[0], re.MULTILINE)
    defined = re.findall(r"`(\w+)`", " ".join(first_cells))
    assert sorted(defined) == sorted(rows_of(tmp_path / "out")["mole.png"])
