import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lesionkit.datasets.dates import read_dates
from lesionkit.datasets.vocabulary import Label, label_named

WORDS = {
    "mel": """MIS; SSM; LM; LMM; MM; Melanoma (in situ); melanoma-acral-lentiginous; Malignant melanoma, SSM;
        SSM, Breslow 0.8 mm, pT1a; melanoma (0.76 to 1.5 mm); superficial spreading melanoma ssm; Mélanome;
        melanoma arising in a dysplastic naevus; 0_melanoma; Melanomas; naevoid melanoma""",
    "nv": """IDN; dysplastic naevus; compound melanocytic naevus; Naevi; reed or spitz nevus; Nevus, Spitz;
        junctional naevus with moderate atypia; benign mole; naevus, no malignancy; MelanocyticNevus""",
    "bcc": "nodular BCC; BCC (superficial); carcinoma, basal cell; basal-cell-carcinoma; Basal Cell Ca.",
    "akiec": "SCC in situ; in-situ SCC; Bowen's disease; Bowens; IEC; hypertrophic actinic keratoses",
    "scc": "SCC; well differentiated SCC; KA; SCC arising in AK; invasive SCC with SCC in situ",
    "bkl": "SK; seb k; irritated seborrhoeic keratosis; LPLK; solar lentigo; benign keratosis-like lesions",
    "vasc": "haemangioma; cherry angioma; granuloma pyogenic",
}


@pytest.mark.parametrize("diagnosis", WORDS)
def test_a_pathologists_words(diagnosis):
    words = WORDS[diagnosis].split(";")
    assert {word: (label_named(word) or Label()).diagnosis for word in words} == dict.fromkeys(
        words, diagnosis
    )


@pytest.mark.parametrize(
    "text",
    [
        *("melanoma?", "?MM", "r/o melanoma", "melanoma ruled out", "melanoma excluded", "kein Melanom"),
        *(
            "possible melanoma",
            "naevus vs melanoma",
            "naevus/melanoma",
            "melanoma or dysplasia",
            "melanoma -",
        ),
        *("melanoma (-)", "family history of melanoma", "melanoma-like", "melanoma scar", "benign melanoma"),
        *("naevus, cannot exclude melanoma", "naevus associated with melanoma", "not a naevus", "3 mm", "2"),
        *("melanoma arising in naevus?", "in situ", "atypical", "", "melanoma_0", "Melanoma: 0"),
    ],
)
def test_doubt_and_denial_are_never_a_diagnosis(text):
    assert label_named(text) is None


@pytest.mark.parametrize("text", ["no melanoma", "non-melanoma", "negative for melanoma", "epidermal naevus"])
def test_what_is_only_known_not_to_be_melanoma(text):
    assert (label_named(text).diagnosis, label_named(text).melanoma) == (None, False)


@pytest.mark.parametrize("text", ["0_melanoma", "melanoma, stage 0", "melanoma, 4 x 3 mm"])
def test_numbers_that_deny_nothing(text):
    assert label_named(text).diagnosis == "mel"


@pytest.mark.parametrize("cancer", ["melanoma", "MEL", "malignant", "cancer", "SSM, Breslow 1 mm"])
@pytest.mark.parametrize(
    "rest", ["no ulceration", "not ulcerated", "non-ulcerated", "non-invasive", "not pigmented", "no"]
)
def test_a_denial_of_something_else_never_denies_the_cancer(cancer, rest):
    assert label_named(f"{cancer}, {rest}") == (label_named(cancer) if "ulcer" in rest else None)


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2026-05-13",
            "2026-05-13 14:30:00",
            "2026-05-13T14:30:00+02:00",
            "2026/5/13",
            "2026:05:13 14:30:00",
        ),
        *("20260513", "13.05.2026", "13. 5. 2026", "13/05/2026", "5/13/26", "13-05-26", "5/13/2026 2:30 PM"),
        *("13 May 2026", "May 13, 2026", "13-May-26", "13th May 2026", "Wed 13 May 2026", "46155", "46155.6"),
    ],
)
def test_one_date_however_it_is_written(cell):
    assert read_dates([cell]).by_cell == {cell: datetime.date(2026, 5, 13)}


@pytest.mark.parametrize("cell", ["2026", "May 2026", "13 May", "31/02/2026", "visit 2", "00/00/0000", "1e9"])
def test_less_than_a_date_is_not_completed(cell):
    assert read_dates([cell]).unreadable == [cell]


@pytest.mark.parametrize(
    ("others", "order", "month"),
    [
        (["13/02/2026"], None, 2),
        (["02/13/2026"], None, 1),
        ([], "month-first", 1),
        (["03/04/2026", "2026-02-13"], None, None),
        (["13/02/2026", "02/13/2026"], None, None),
    ],
)
def test_the_whole_column_tells_day_from_month(others, order, month):
    dates = read_dates(["01/02/2026", *others], order)
    assert getattr(dates.by_cell.get("01/02/2026"), "month", None) == month
    assert ("01/02/2026" in dates.doubtful) == (month is None)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y", "%d %B %Y", "%b %d, %Y"]),
)
def test_a_date_is_right_or_in_doubt_and_never_wrong(days, form):
    truth = {day.strftime(form): day for day in days}
    dates = read_dates(truth)
    assert dates.by_cell == {cell: day for cell, day in truth.items() if cell not in dates.doubtful}
