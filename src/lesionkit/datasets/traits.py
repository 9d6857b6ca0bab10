"""The kind of photo and the skin's tone, as tables write them."""

import re

from lesionkit.datasets.case import Kind
from lesionkit.datasets.vocabulary import spelling
from lesionkit.files.spreadsheet import plain

_ROMAN = ("I", "II", "III", "IV", "V", "VI")
_DDI_GROUPS = {"12": "I-II", "34": "III-IV", "56": "V-VI"}


def kind_named(text: str) -> Kind | None:
    word = plain(spelling(text))
    if re.match(r"camera|clinic|close|macro|(smart)?phone|tbp|xc$|non?t?derm", word):
        return None if re.search(r"(?<!no)(?<!no[nt])derm", word) else "camera"
    return "dermoscopic" if re.match(r"derm(at)?os[ck]op|derm(photo|image|file|$)|dsc$|dms$", word) else None


def skin_tone_named(header: str, cell: str) -> str | None:
    """With its scale's name where that is known: MILK10k's runs from dark to light, Fitzpatrick's back."""
    cell = cell.removesuffix(".0")
    if plain(header) == "skintoneclass":
        return f"MILK10k {cell}"
    if cell in _DDI_GROUPS:
        return f"Fitzpatrick {_DDI_GROUPS[cell]}"
    if not re.search("fit[sz]|fst|type", plain(header)):
        return cell
    number = re.sub(r"(?i)^(fitzpatrick|fst)? ?(type)? ?", "", cell).upper()
    number = dict(zip("123456", _ROMAN, strict=True)).get(number, number)
    return f"Fitzpatrick {number}" if number in _ROMAN else None  # Fitzpatrick17k has -1 for unknown.
