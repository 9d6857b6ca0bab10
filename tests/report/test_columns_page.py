"""docs/columns.md against the file that `analyze` writes."""

import re
from pathlib import Path

from plain_method import photo_of, plain_analyzer, rows_of

from lesionkit.analysis.result import WARNINGS
from lesionkit.batch.analyze import analyze_batch

PAGE = Path(__file__).parents[2] / "docs" / "columns.md"


def defined_in(text):
    first_cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
    return sorted(re.findall(r"`(\w+)`", " ".join(first_cells)))


def test_the_page_defines_every_column_and_warning_and_no_other(tmp_path):
    (tmp_path / "mole.png").write_bytes(photo_of(40))
    analyze_batch([tmp_path / "mole.png"], tmp_path / "out", plain_analyzer(texture=True))
    columns, warnings = PAGE.read_text(encoding="utf-8").split("## Warnings")
    assert defined_in(columns) == sorted(rows_of(tmp_path / "out")["mole.png"])
    assert defined_in(warnings) == sorted(WARNINGS)
