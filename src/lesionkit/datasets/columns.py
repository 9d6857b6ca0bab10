"""Which column of a table is which: by the user's word, else by its header and its cells."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lesionkit.datasets.hints import LABEL_ROLES, Hints
from lesionkit.datasets.labels import yes_no
from lesionkit.datasets.names import names_a_photo
from lesionkit.datasets.traits import kind_named
from lesionkit.datasets.vocabulary import label_named, spelling
from lesionkit.files.spreadsheet import plain

_ID = "(id|identifier|no|nr|num|number|code|ref)"
_PHOTO = "(image|img|photo|photograph|picture|foto|bild)"
_VISIT = "(visit|photo|image|imaging|exam|examination|study|acquisition|capture|consult|consultation|clinic)"
_HISTOLOGY = "(histo|histolog(y|ie|ic|ical)|(histo|dermato)?patholog(y|ic|ical)|histopath|path|biopsy)"
_FINDING = "(diagnosis|diagnoses|diagnose|diagnostic|diagnostico|dx|result|report)"
# Headers without case, spaces and punctuation. For each role the best come first.
_HEADERS = {
    "image": (
        f"{_PHOTO}s?(file)?(path|name)?",
        f"({_PHOTO}|isic|file){_ID}",
        "(ddi)?file(path|name)?|path|datei(name)?",
        f"(derm(at)?oscop(y|ic)|derm|clinical|macro|closeup){_PHOTO}(file|path|name)?",
    ),
    "patient_id": (
        f"(patient|patienten|pat|pt|subject|participant){_ID}|idpatient",
        "patient|paciente|subject|participant|pid|mrn|(hospital|nhs|medicalrecord)(no|number)",
        "patient(name|initials)",
    ),
    "lesion_id": (f"(lesion|mole|na?evus){_ID}|idlesion", "l[ae]sion(name)?"),
    "date": (
        f"{_PHOTO}(date|datetime|taken)|date(time)?(taken|original|of{_PHOTO})|aufnahmedatum",
        f"{_VISIT}(date|datetime)|dateof{_VISIT}|dateseen",
        "date|datetime|datum|fecha|timestamp",
    ),
    "kind": (f"({_PHOTO}|imaging)?(kind|modality)|({_PHOTO}|imaging)type",),
    "split": ("(data)?split",),
    "mm_per_pixel": ("(scale)?mm(per)?(pixel|px)|pixel(size|spacing)(in)?mm",),
    "skin_tone": ("skintone(class)?|(fit[sz]patrick|fst)(skin|photo)?(type|scale)?|(skin|photo)type",),
}
# Every column under these headers gives the diagnosis, and they must agree.
_LABEL_HEADERS = {
    "diagnosis": "(final|confirmed|true|reference)?(diagnos(is|e|tic|tico)|dx)(name|full)?|"
    "label|disease|benignmalignant|(diagnosis|iddx)[1-5]|iddxfull|threepartitionlabel|"
    f"{_HISTOLOGY}{_FINDING}|(diagnosis|dx)({_HISTOLOGY}|final|confirmed)",
    "melanoma": "(is|has)?(mel|melanoma)(yn|yesno)?|target",
    "malignant": "(is)?(malignant|malignancy|cancer)(yn|yesno|malig1)?",
}
# These are taken only if their cells are what the role holds.
_MAYBE_DIAGNOSIS = re.compile(
    f"{_HISTOLOGY}|class(name|label)?|labels?(name)?|category|groundtruth|gt|truth|goldstandard|"
    "(lesion|tumou?r)(type|class)|type|lesion|condition|befund"
)
_MAYBE = {"image": "name|id|md5hash", "split": "set|subset|partition|phase", "kind": "type|view|device"}
_DATE = re.compile(r"\d+([-/.])\d\d?\1\d+")
_DATE_FORM = re.compile("(ddmm|mmdd)(yy)+$|(yy)+mmdd$")
_NOT_THE_PHOTO = re.compile("mask|seg|label|annot|url|thumb|orig")
_NEAR = {"date": "date|datum", "mm_per_pixel": "scale|p(ixel|x)s?(per)?mm|(um|μm|microns?)(per)?(pixel|px)"}


@dataclass(frozen=True)
class Columns:
    """The headers for each role, and what is in doubt.

    `classes` are named after a diagnosis and hold 1 or 0. `image` has several where each is of one kind.
    """

    roles: dict[str, list[str]]
    classes: list[str]
    doubts: list[str]


def _rank(role: str, header: str) -> int | None:
    key = _DATE_FORM.sub("", plain(header if header.isascii() else spelling(header)))
    return next((rank for rank, pattern in enumerate(_HEADERS[role]) if re.fullmatch(pattern, key)), None)


def header_clues(cells: Sequence[str], hints: Hints) -> tuple[int, int]:
    """How clearly a row names a column of photos (2), or might (1); and how many columns it names at all."""
    told = plain(hints.columns.get("image", ""))
    keys = [plain(cell) for cell in cells if len(cell) < 60]
    roles = [role for role in _HEADERS if any(_rank(role, key) is not None for key in keys)]
    if (told and told in keys) or "image" in roles:
        return 2, len(roles)
    return "lesion_id" in roles or any(re.fullmatch(_MAYBE["image"], key) for key in keys), len(roles)


def find_columns(cells: Mapping[str, Sequence[str]], hints: Hints) -> Columns:
    """`cells` are some of the different ones under each header, without blanks."""
    by_key, own_words = {plain(header): header for header in cells}, hints.labels
    told = {
        role: [by_key[plain(header)]] if header else []
        for role, header in hints.columns.items()
        if not header or plain(header) in by_key
    }
    free = [header for header in cells if [header] not in told.values()]

    def mostly(header: str, test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in cells[header]) >= len(cells[header]) > 0

    def holds_diagnoses(header: str) -> bool:
        return mostly(header, lambda cell: spelling(cell) in own_words or label_named(cell))

    roles, classes, doubts = dict(told), list[str](), list[str]()
    if "image" not in told:
        roles["image"] = _image_columns(free, lambda header: mostly(header, names_a_photo))
    free = [header for header in free if header not in roles["image"]]
    if not any(told.get(role) for role in LABEL_ROLES):
        found, classes = _label_columns({header: cells[header] for header in free}, holds_diagnoses, cells)
        roles, classes = found | roles, [] if "diagnosis" in told else classes
    free = [header for header in free if header not in classes and header not in roles.get("diagnosis", ())]
    for role in (role for role in _HEADERS if role not in roles):
        ranks = {header: rank for header in free if (rank := _rank(role, header)) is not None}
        best = [header for header, rank in ranks.items() if rank == min(ranks.values())]
        if not best and role in _MAYBE:
            test = kind_named if role == "kind" else re.compile("(?i)train|val|test").match
            best = [h for h in free if re.fullmatch(_MAYBE[role], plain(h)) and mostly(h, test)]
        roles[role] = best[:1]
        doubts += [f'"{best[0]}" is taken for {role}, not "{other}"' for other in best[1:]]
    taken = {header for headers in roles.values() for header in headers}
    labelled = classes or any(roles.get(role) or role in told for role in LABEL_ROLES)
    for header in (header for header in free if header not in taken and cells[header]):
        near = [role for role, words in _NEAR.items() if re.search(words, plain(header))]
        near = [role for role in near + ["date"] * mostly(header, _DATE.match) if not roles[role]]
        if not labelled and (
            holds_diagnoses(header) or re.search("(diagnos|histo(?!ry))(?!.*(confirm|date))", plain(header))
        ):
            doubts.append(f'"{header}" may hold the diagnosis, and is not used')
        elif near and near[0] not in told and not re.search("birth|geburt|^dob", plain(header)):
            doubts.append(f'"{header}" may hold the {near[0]}, and is not used')
    return Columns({role: headers for role, headers in roles.items() if headers}, classes, doubts)


def _image_columns(headers: list[str], holds_files: Callable[[str], bool]) -> list[str]:
    """Names of files outrank a header, and a header outranks none."""
    files = [header for header in headers if not _NOT_THE_PHOTO.search(plain(header)) and holds_files(header)]
    if len(kinds := [header for header in files if kind_named(header)]) > 1:
        return sorted(kinds, key=lambda header: kind_named(header) != "dermoscopic")
    ranks = {header: rank for header in headers if (rank := _rank("image", header)) is not None}
    vague = sorted((h for h in headers if re.fullmatch(_MAYBE["image"], plain(h))), key=len, reverse=True)
    return sorted(files or ranks or vague, key=lambda header: ranks.get(header, len(ranks) + 9))[:1]


def _label_columns(
    cells: Mapping[str, Sequence[str]], holds_diagnoses: Callable[[str], bool], beside: Iterable[str]
) -> tuple[dict[str, list[str]], list[str]]:
    # A column of fractions is somebody's prediction.
    headers = [h for h in cells if not any(re.fullmatch(r"0?[.,]\d*[1-9]\d*(e-\d+)?", c) for c in cells[h])]
    roles = {
        role: [header for header in headers if re.fullmatch(pattern, plain(header))]
        for role, pattern in _LABEL_HEADERS.items()
    }
    roles["diagnosis"] += [
        header
        for header in headers
        if header not in roles["diagnosis"]
        and _MAYBE_DIAGNOSIS.fullmatch(plain(header))
        and holds_diagnoses(header)
    ]
    # ISIC 2020's target is melanoma. ISIC 2024's, beside these columns, is any cancer.
    if any(re.match("iddx|tbp|isicid", plain(header)) for header in beside):
        roles["malignant"] += [header for header in roles["melanoma"] if plain(header) == "target"]
        roles["melanoma"] = [header for header in roles["melanoma"] if plain(header) != "target"]
    marks = [h for h in headers if label_named(h) and all(yes_no(cell) is not None for cell in cells[h])]
    # One such column alone, such as "scar", describes a lesion and does not diagnose it.
    if len(marks) < 2:
        return roles, []
    return {role: [h for h in found if h not in marks] for role, found in roles.items()}, marks
