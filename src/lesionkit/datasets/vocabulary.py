"""The many ways of writing a diagnosis, as one vocabulary.

A cell is read only if every word of it is a known term or a harmless qualifier, so that "melanoma?",
"rule out melanoma" and "kein Melanom" are unknown, and never melanoma.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache


@dataclass(frozen=True)
class Label:
    """What is known of a lesion. `diagnosis` is one of the eight, or None when it is another or unknown."""

    diagnosis: str | None = None
    melanoma: bool | None = None
    malignant: bool | None = None


MELANOMA = Label("mel", True, True)
NEVUS = Label("nv", False, False)
SQUAMOUS = Label("scc", False, True)
# Sources differ on whether actinic keratosis is malignant, so a row's own word for that stands.
INTRAEPITHELIAL = Label("akiec", False)
NOT_MELANOMA = Label(melanoma=False)
BENIGN = Label(melanoma=False, malignant=False)
MALIGNANT = Label(malignant=True)

_TERMS = {
    MELANOMA: """mel; mm; melanoma; melanom; melanome; mis; mmis; ssm; ssmm; nm; nmm; lm; lmm; alm;
        lentigo maligna; hutchinsons melanotic freckle; malignant melanocytic proliferations""",
    NEVUS: "nv; nev; nevus; nevi; nevo; navus; mole; idn; dn; cmn; bmn",
    Label("bcc", False, True): """bcc; sbcc; nbcc; basal cell carcinoma; basal cell ca; basal cell cancer;
        basalioma; basaliom; rodent ulcer""",
    INTRAEPITHELIAL: """akiec; ak; ack; iec; sccis; bod; bowen; bowen disease; bowens disease; morbus bowen;
        actinic keratosis; solar keratosis; solar or actinic keratosis; actinic cheilitis;
        solar or actinic cheilitis; intraepithelial carcinoma; intraepidermal carcinoma""",
    SQUAMOUS: """scc; cscc; sccka; ka; squamous cell carcinoma; squamous cell ca; squamous cell cancer;
        squamous carcinoma; keratoacanthoma; verrucous carcinoma""",
    Label("bkl", False, False): """bkl; sk; sek; seb k; seb ker; seb keratosis; seborrheic keratosis;
        seborrheic wart; basal cell papilloma; benign keratosis; benign keratosis like; solar lentigo;
        actinic lentigo; senile lentigo; lentigo senilis; lichenoid keratosis; lichen planus like keratosis;
        lplk; blk; melanoacanthoma""",
    Label("df", False, False): "df; dermatofibroma; histiocytoma",
    Label("vasc", False, False): """vasc; vascular; angioma; hemangioma; angiokeratoma; pyogenic granuloma;
        venous lake; benign soft tissue proliferations vascular""",
    Label(None, False, True): """carcinoma; merkel cell carcinoma; merkel cell proliferation; sarcoma;
        angiosarcoma; kaposi sarcoma; dermatofibrosarcoma protuberans; dfsp; lymphoma; t cell lymphoma;
        b cell lymphoma; mycosis fungoides; leukemia cutis; nmsc; non melanoma skin cancer;
        malignant epidermal proliferations; malignant adnexal epithelial proliferations;
        malignant soft tissue proliferations; lymphocytic proliferations""",
    BENIGN: """benign; benigne; ben oth; inf; non malignant; not malignant; no malignancy; not cancer;
        no evidence of malignancy; non cancer; non cancerous; non neoplastic; normal; lentigo; melanosis;
        lentigo simplex; ink spot lentigo; melanotic macule; cafe au lait macule; freckle; scar; keloid; wart;
        verruca; verruca vulgaris; cyst; lipoma; angiofibroma; fibrous papule; neurofibroma; acrochordon;
        skin tag; fibroepithelial polyp; sebaceous hyperplasia; clear cell acanthoma; epidermal nevus;
        sebaceous nevus; becker nevus; nevus anemicus; nevus comedonicus; nevus lipomatosus; spider nevus;
        eczema; dermatitis; psoriasis; benign soft tissue proliferations""",
    MALIGNANT: """malignant; maligne; malign; malignancy; cancer; cancerous; mal oth;
        collision at least one malignant proliferation""",
    NOT_MELANOMA: """non melanoma; not melanoma; no melanoma; non mel; not mel; keratosis;
        no evidence of melanoma; negative for melanoma; indeterminate epidermal proliferations""",
    Label(): """unk; unknown; unlabeled; unlabelled; other; miscellaneous; pending; indeterminate;
        indeterminate benign; indeterminate malignant; aimp; meltump; sampus; atypical spitz tumor;
        atypical melanocytic proliferation; atypical melanocytic neoplasm;
        atypical intraepithelial melanocytic proliferation""",
}
_QUALIFIERS = """a; an; and; of; the; with; in; type; subtype; nos; lesion; skin; cutaneous; proliferation;
    in situ; invasive; microinvasive; early; thin; primary; metastatic; metastasis; recurrent; residual;
    recurrent or persistent; superficial; spreading; nodular; acral; lentiginous; amelanotic; hypomelanotic;
    desmoplastic; spitzoid; nevoid; mucosal; subungual; melanocytic; nevocytic; common; typical; atypical;
    dysplastic; clark; or clark; blue; spitz; reed; reed or spitz; spindle cell; halo; spilus; compound;
    junctional; dermal; intradermal; epidermal; congenital; acquired; combined; cellular; papillomatous; mild;
    mildly; moderate; moderately; severe; severely; low grade; high grade; atypia; dysplasia; no atypia;
    without atypia; pigmented; irritated; inflamed; traumatized; traumatised; clonal; lichenoid; bowenoid;
    hypertrophic; hyperkeratotic; atrophic; acantholytic; micronodular; infiltrative; infiltrating; morpheic;
    morpheaform; morpheiform; sclerosing; solid; cystic; multifocal; well; poorly; differentiated; cherry;
    capillary; sebaceous; follicular; apocrine or eccrine; ulcerated; ulceration; no ulceration;
    non ulcerated; not ulcerated; no regression; regression; breslow; thickness; depth; level; stage;
    less than; more than; to; i; ii; iii; iv; v; ia; ib; iia; iib; excised; completely; incompletely;
    margins clear; clear margins; images"""
# What follows these is where a cancer began, not a second diagnosis.
_ORIGIN = re.compile(r" (?:arising (?:in|from|within|on)|associated with|ex) ")
_MEASURE = re.compile(r"(?<=\d) ?[x×] ?(?=\d)|\d+([.,]\d+)? ?mm\b|\bp?t(\d[ab]?|is)\b|\d+")
_SWITCHED_OFF = re.compile(r"[^\W\d_](?<!stage)[ _=:-]+0$")  # "melanoma_0", beside "melanoma_1"
_CAPITAL = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_DENIALS = {"no", "non", "not", "negative", "without"}
_LONGEST_TERM = 7


def spelling(text: str) -> str:
    """Without case, accents, spacing or the British ae and oe."""
    text = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.sub(r"[ao](?=e)|'|’", "", " ".join(text.split())).removesuffix(".0")  # noqa: RUF001


def _words(text: str) -> list[str]:
    """A question mark is a word, and so is a closing minus: they are doubt and denial, not punctuation."""
    words = re.findall(r"[^\W_]+|\?|[-−]\)?$", text)
    return [re.sub(r"(?<=..[^siu])s$", "", word.replace("toses", "tosis")) for word in words]


def _keys(words: list[str]) -> tuple[str, str]:
    """A term is found run together, and in any order but for a denial, as of "melanoma, no ulceration"."""
    return "".join(words), " ".join(sorted(words) if _DENIALS.isdisjoint(words) else words)


@cache
def _meanings() -> dict[str, Label | None]:
    return {
        key: label
        for label, terms in ((None, _QUALIFIERS), *_TERMS.items())
        for term in terms.split(";")
        for key in _keys(_words(spelling(term)))
    }


@lru_cache(maxsize=4096)
def label_named(text: str) -> Label | None:
    """What a cell says, or None if a word of it is unknown or its terms contradict each other."""
    text = spelling(_CAPITAL.sub(" ", text))
    if _SWITCHED_OFF.search(text):
        return None
    text = _MEASURE.sub(" ", text)
    if len(parts := _ORIGIN.split(text)) == 2:
        cancer, began = map(label_named, parts)
        return cancer if cancer and cancer.malignant and began else None
    words, labels, start = _words(text), set(), 0
    while start < len(words):
        spans = range(min(len(words), start + _LONGEST_TERM), start, -1)
        known = ((end, key) for end in spans for key in _keys(words[start:end]) if key in _meanings())
        if not (found := next(known, None)):
            return None
        start = found[0]
        labels.add(_meanings()[found[1]])
    if SQUAMOUS in labels:
        in_situ = "situ" in text and "invasive" not in text
        labels = labels - {SQUAMOUS, INTRAEPITHELIAL} | {INTRAEPITHELIAL if in_situ else SQUAMOUS}
    return agreed(terms) if (terms := [label for label in labels if label]) else None


def agreed(labels: Iterable[Label]) -> Label | None:
    """All that the labels say together, or None if they contradict each other."""
    labels = set(labels)
    facts = [
        {getattr(one, fact) for one in labels} - {None} for fact in ("diagnosis", "melanoma", "malignant")
    ]
    return None if any(len(values) > 1 for values in facts) else Label(*(min(v, default=None) for v in facts))
