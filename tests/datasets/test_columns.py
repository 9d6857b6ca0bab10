"""Which column is taken for what, what is said about it, and how the user settles it."""

import datetime
import json

import pytest
from click.testing import CliRunner
from made_data import write_files

from lesionkit.cli.main import app
from lesionkit.datasets.hints import Hints
from lesionkit.datasets.read import read_dataset
from lesionkit.datasets.table import read_table
from lesionkit.errors import InputError


def table_of(tmp_path, text, **hints):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return read_table(tmp_path / "t.csv", Hints(**hints))


def dataset_of(tmp_path, text, **hints):
    return read_dataset(
        write_files(tmp_path, ["a.jpg", "b.jpg"], texts={"t.csv": text}), hints=Hints(**hints)
    )


@pytest.mark.parametrize(
    "header",
    [
        "image,patient_id,lesion_id,date,kind,mm_per_pixel",
        "Photo,Patient,Lesion,Visit date,Image type,mm/px",
        "File name,Pat. No.,Lesion #,Date of visit,Modality,Scale (mm/pixel)",
        "Aufnahme,MRN,Mole ID,Datum,photo_kind,Pixel size (mm)",
        "Bild,Patient,Läsion,Photo date (dd.mm.yyyy),kind,mm/px",
    ],
)
def test_the_headers_that_people_use(tmp_path, header):
    table = table_of(
        tmp_path, f"{header},Date of birth\na.jpg,007,2.0,13.05.2026,Dermoscopy,0.02,1950-01-01\n"
    )
    (row,) = table.rows
    assert (row.image, row.patient_id, row.lesion_id, row.kind) == ("a.jpg", "007", "2", "dermoscopic")
    assert (row.date, row.mm_per_pixel, table.problems) == (datetime.date(2026, 5, 13), 0.02, [])
    assert 'Only carried along: "Date of birth"' in table.understood[0]


def test_the_clearest_header_wins_and_a_tie_is_named(tmp_path):
    text = "image_id,Original file,mask,file,Patient name,Patient ID,Exam date,Visit date\n"
    table = table_of(tmp_path, text + "1,x.jpg,a.png,a.jpg,Roy,P1,,\n")
    assert (table.rows[0].image, table.rows[0].patient_id) == ("a.jpg", "P1")
    assert table.problems[0].names == ('"Exam date" is taken for date, not "Visit date"',)


def test_ids_that_differ_in_case_or_spacing_are_one(tmp_path):
    table = table_of(tmp_path, "image,patient\na,P 1\nb,p  1\nc,07\nd,7\ne,n/a\n")
    assert [row.patient_id for row in table.rows] == ["P 1", "P 1", "07", "7", None]


def test_dates_in_doubt_are_named_until_the_user_says(tmp_path):
    text = "image,date\na,01/02/2026\nb,03/04/2026\nc,soon\n"
    table = table_of(tmp_path, text)
    assert [row.date for row in table.rows] == [None] * 3
    assert "--dates" in table.date_problems[0] and table.date_problems[1].names == ("soon (row 4)",)
    assert table_of(tmp_path, text, dates="day-first").rows[0].date == datetime.date(2026, 2, 1)


@pytest.mark.parametrize(
    "header", ["Histology", "Pathology result", "Final diagnosis", "Dx (histo)", "class", "Lesion"]
)
def test_a_column_of_diagnoses_is_found(tmp_path, header):
    dataset = dataset_of(tmp_path, f"Photo,{header}\na,SSM\nb,naevus\n")
    assert [(case.diagnosis, case.lesion_id) for case in dataset.cases] == [("mel", None), ("nv", None)]
    assert f'diagnosis from "{header}"' in dataset.understood[0]


@pytest.mark.parametrize("header", ["Clinical diagnosis", "Prediction", "Ergebnis"])
def test_a_column_that_may_not_be_the_truth_is_named_until_the_user_says(tmp_path, header):
    text = f"image,{header}\na,melanoma\nb,naevus\n"
    dataset = dataset_of(tmp_path, text)
    assert not any(case.labelled for case in dataset.cases) and header in dataset.problems[0]
    settled = dataset_of(tmp_path, text, columns={"diagnosis": header})
    assert ([case.melanoma for case in settled.cases], settled.problems) == ([True, False], [])


def test_the_users_word_outranks_every_guess(tmp_path):
    text = "image,Patient,diagnosis,Histology\na,1,melanoma,2\nb,1,naevus,MM\n"
    dataset = dataset_of(
        tmp_path,
        text,
        columns={"diagnosis": "histology", "patient_id": ""},
        words={"2": "bcc", "mm": "nv", "x": "nv"},
    )
    assert [(case.diagnosis, case.patient_id) for case in dataset.cases] == [("bcc", None), ("nv", None)]
    assert dataset.understood[-1] == "Words of --word that no cell has (1): x"


def test_columns_that_only_sound_like_the_truth(tmp_path):
    text = "image,dx,scar,Histology,target,melanoma history\na,nv,1,yes,0.31,1\nb,mel,0,no,0.9,0\n"
    dataset = dataset_of(tmp_path, text)
    assert ([case.diagnosis for case in dataset.cases], dataset.problems) == (["nv", "mel"], [])


def test_a_table_without_a_header(tmp_path):
    assert "column 2" in dataset_of(tmp_path, "a.jpg;mel\nb.jpg;nv\n").problems[0]
    dataset = dataset_of(tmp_path, "a.jpg;mel\nb.jpg;nv\n", columns={"diagnosis": "column 2"})
    assert [case.diagnosis for case in dataset.cases] == ["mel", "nv"]


@pytest.mark.parametrize(
    ("columns", "words", "cause"),
    [
        (["age=Alter"], [], 'cannot be "age"'),
        (["Histology"], [], "ROLE=HEADER"),
        (["diagnosis=Befund"], [], 'no column "Befund". There are: image, dx'),
        ([], ["2=tumour"], 'cannot mean "tumour"'),
        ([], ["absent.csv"], "WORD=DIAGNOSIS"),
    ],
)
def test_a_wrong_hint_is_refused(tmp_path, columns, words, cause):
    write_files(tmp_path, ["a.jpg"], texts={"t.csv": "image,dx\na,nv\n"})
    with pytest.raises(InputError, match=cause):
        read_dataset(tmp_path, hints=Hints.parse(columns, words))


def test_check_takes_the_options_and_says_what_it_understood(tmp_path):
    texts = {"data/t.csv": "Nr;Code\na;böse\nb;gut\n", "words.csv": "word;means\nböse;mel\n"}
    write_files(tmp_path, ["data/a.jpg", "data/b.jpg"], texts=texts)
    options = ["--column", "image=Nr", "--column", "diagnosis=Code", "--word", "gut=benign"]
    options += ["--word", str(tmp_path / "words.csv"), "--json"]
    said = json.loads(CliRunner().invoke(app, ["check", str(tmp_path / "data"), *options]).stdout)
    assert (said["contents"]["no split"]["melanomas"], said["problems"]) == (1, [])
    assert said["understood"] == [
        't.csv, 2 rows: image from "Nr"; diagnosis from "Code".',
        "Photos: 2; with a mask: 0; with a diagnosis: 2.",
    ]


def test_dates_under_an_unknown_header_are_named(tmp_path):
    table = table_of(tmp_path, "image,DOB,Taken\na.jpg,1950-01-01,13/05/2026\n")
    assert [problem.names for problem in table.problems] == [('"Taken" may hold the date, and is not used',)]


@pytest.mark.parametrize(
    "text",
    [
        "Muttermal,nv\n2,mel\n",
        "sep=;\nOur codes\n\nword;diagnosis\nMuttermal;nv\n2;mel\n",
        "diagnosis\tword\nnv\tMuttermal\nmel\t2\n",
    ],
)
def test_a_file_of_the_users_words(tmp_path, text):
    (path := tmp_path / "words.csv").write_text(text)
    assert Hints.parse([], [str(path)]).words == {"Muttermal": "nv", "2": "mel"}


@pytest.mark.parametrize("text", ["", "word,diagnosis\n", "nv\nmel\n"])
def test_a_file_without_a_pair_of_words_is_refused(tmp_path, text):
    (path := tmp_path / "words.csv").write_text(text)
    with pytest.raises(InputError, match="no row of your word"):
        Hints.parse([], [str(path)])
