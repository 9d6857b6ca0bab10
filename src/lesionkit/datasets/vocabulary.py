"""The many ways of writing a diagnosis, as one vocabulary.

Words are matched whole, never by a part: "no melanoma" and "melanoma?" must not read as melanoma.
"""

import re
from dataclasses import dataclass
from functools import cache

from lesionkit.datasets.table import Row


@dataclass(frozen=True)
class Label:
    """What is known of a lesion. `diagnosis` is one of the eight, or None when it is another or unknown."""

    diagnosis: str | None = None
    melanoma: bool | None = None
    malignant: bool | None = None


MELANOMA = Label("mel", True, True)
NEVUS = Label("nv", False, False)
KERATOSIS = Label("bkl", False, False)
NOT_MELANOMA = Label(melanoma=False)
BENIGN = Label(melanoma=False, malignant=False)
MALIGNANT = Label(malignant=True)

_NAMES = {
    MELANOMA: """mel; mm; melanoma; malignant melanoma; melanoma nos; melanoma in situ; in situ melanoma;
        melanoma invasive; invasive melanoma; melanoma metastasis; lentigo maligna; lentigo maligna melanoma;
        nodular melanoma; superficial spreading melanoma; acral melanoma; acral lentiginous melanoma;
        amelanotic melanoma; malignant melanocytic proliferations melanoma""",
    NEVUS: """nv; nev; nevus; nevi; mole; melanocytic nevus; melanocytic nevi; benign nevus; common nevus;
        atypical nevus; dysplastic nevus; clark nevus; blue nevus; spitz nevus; reed nevus; compound nevus;
        junctional nevus; dermal nevus; intradermal nevus; congenital nevus; acral nevus; nevus nos""",
    Label("bcc", False, True): "bcc; basal cell carcinoma; basalioma",
    # Sources differ on whether actinic keratosis is malignant, so a row's own word for that stands.
    Label("akiec", False): """akiec; ak; ack; actinic keratosis; actinic keratoses; solar keratosis;
        solar or actinic keratosis; intraepithelial carcinoma; bod; bowen disease; bowens disease;
        squamous cell carcinoma in situ; scc in situ; squamous cell carcinoma in situ bowens disease""",
    KERATOSIS: """bkl; sk; sek; benign keratosis; pigmented benign keratosis; benign keratosis like lesions;
        seborrheic keratosis; solar lentigo; lichenoid keratosis; lichen planus like keratosis; lplk""",
    Label("df", False, False): "df; dermatofibroma",
    Label("vasc", False, False): """vasc; vascular lesion; vascular lesions; angioma; hemangioma;
        angiokeratoma; pyogenic granuloma; benign soft tissue proliferations vascular""",
    Label("scc", False, True): """scc; sccka; squamous cell carcinoma; squamous cell carcinoma nos;
        keratoacanthoma; squamous cell carcinoma invasive; invasive squamous cell carcinoma""",
    Label(None, False, True): """merkel cell carcinoma;
        malignant epidermal proliferations; malignant adnexal epithelial proliferations follicular""",
    BENIGN: """benign; ben oth; inf;
        lentigo nos; lentigo simplex; ink spot lentigo; cafe au lait macule; scar; verruca;
        angiofibroma; neurofibroma; acrochordon; sebaceous hyperplasia; clear cell acanthoma;
        benign melanocytic proliferations; benign epidermal proliferations; benign other;
        benign soft tissue proliferations fibro histiocytic;
        flat melanotic pigmentations not melanocytic nevus""",
    MALIGNANT: "malignant; mal oth",
    NOT_MELANOMA: "non melanoma; not melanoma; no melanoma; indeterminate epidermal proliferations",
    Label(): """unk; other; indeterminate; indeterminate benign; indeterminate malignant; aimp;
        indeterminate melanocytic proliferations; atypical melanocytic proliferation;
        atypical melanocytic neoplasm; atypical intraepithelial melanocytic proliferation""",
}
_YES_NO = dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "y", "x"), True) | dict.fromkeys(
    ("0", "0.0", "0,0", "false", "no", "n"), False
)
_WORD_COLUMNS = ("dx", "diagnosis", "diagnostic", "label", "benign_malignant")
_ARCHIVE_COLUMNS = tuple(f"diagnosis_{level}" for level in range(1, 6))
_ONE_HOT_COLUMNS = (
    "NV",
    "BCC",
    "AKIEC",
    "AK",
    "BKL",
    "DF",
    "VASC",
    "SCC",
    "SCCKA",
    "BEN_OTH",
    "INF",
    "MAL_OTH",
)
_YES_NO_COLUMNS = {
    "MEL": (MELANOMA, NOT_MELANOMA),
    "melanoma": (MELANOMA, NOT_MELANOMA),
    "target": (MELANOMA, NOT_MELANOMA),
    "seborrheic_keratosis": (KERATOSIS, Label()),
    "malignant": (MALIGNANT, BENIGN),
}


def _spelling(word: str) -> str:
    """Without case, spacing or the British ae and oe. A question mark stays: it is doubt, not spelling."""
    return re.sub(r"[^\w?]|_|[ao](?=e)", "", word.casefold())


_LABELS = {_spelling(name): label for label, names in _NAMES.items() for name in names.split(";")}


@cache
def label_named(word: str) -> Label | None:
    """The label for a word, or None for a word that is not known."""
    return _LABELS.get(_spelling(word))


def yes_or_no(row: Row, column: str) -> bool | None:
    return _YES_NO.get(row.get(column).casefold())


def statements(row: Row) -> dict[str, Label | None]:
    """What each of a row's diagnosis cells says, by `column=cell`; None for a word that is not known."""
    said = {}
    for column in _WORD_COLUMNS + _ARCHIVE_COLUMNS:
        if word := row.get(column):
            # The ISIC Archive puts a subtype after a comma: "Nevus, Spitz".
            head = word.split(",")[0] if column in _ARCHIVE_COLUMNS else word
            said[f"{column}={word}"] = label_named(word) or label_named(head)
    for column, (yes, no) in _YES_NO_COLUMNS.items():
        if word := row.get(column):
            answer = yes_or_no(row, column)
            said[f"{column}={word}"] = label_named(word) if answer is None else yes if answer else no
    said |= {f"{column}=1": label_named(column) for column in _ONE_HOT_COLUMNS if yes_or_no(row, column)}
    if "MAL_OTH=1" in said:  # MILK10k's collisions of two tumours, of which one may be a melanoma.
        return {"MAL_OTH=1": MALIGNANT}
    # ISIC 2017 has three classes, and marks the third by two zeros.
    if len(said) == 2 and yes_or_no(row, "melanoma") is yes_or_no(row, "seborrheic_keratosis") is False:
        said["seborrheic_keratosis=0"] = NEVUS
    return said


def agreed_label(labels: list[Label]) -> Label | None:
    """All that the labels say together, or None if they contradict each other."""
    facts = {}
    for fact in ("diagnosis", "melanoma", "malignant"):
        values = {getattr(label, fact) for label in labels} - {None}
        if values == {"akiec", "scc"}:  # HAM10000's akiec are carcinomas in the ISIC Archive's table.
            values = {"akiec"}
        if len(values) > 1:
            return None
        facts[fact] = next(iter(values), None)
    if facts["diagnosis"] == "akiec" and facts["malignant"] is None:
        facts["malignant"] = True
    return Label(**facts)
