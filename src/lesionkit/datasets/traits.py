"""The kind of photo and the skin's tone, as tables write them."""

import re

from lesionkit.datasets.case import Kind
from lesionkit.datasets.table import Row

_ROMAN = ("I", "II", "III", "IV", "V", "VI")


def kind_of(row: Row) -> Kind | None:
    word = (row.get("kind") or row.get("photo_kind") or row.get("image_type")).casefold()
    if re.match("dermo?(ato)?scop", word):
        return "dermoscopic"
    return "camera" if re.match("camera|clinical|close|macro|phone|smartphone", word) else None


def skin_tone_of(row: Row) -> str | None:
    """With the scale's name, since MILK10k's runs from dark to light and Fitzpatrick's the other way."""
    if tone := row.get("skin_tone_class"):
        return f"MILK10k {tone}"
    tone = row.get("fitzpatrick_skin_type") or row.get("fitzpatrick") or row.get("fitspatrick")
    if number := re.fullmatch(r"([1-6])(\.0)?", tone):
        tone = _ROMAN[int(number[1]) - 1]
    return f"Fitzpatrick {tone}" if tone in _ROMAN else None
