import csv
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lesionkit.datasets.case import Case
from lesionkit.datasets.read import Dataset, read_dataset
from lesionkit.errors import InputError
from lesionkit.models.model import Model
from lesionkit.train.folds import cross_validate, folded


@given(
    st.lists(st.tuples(st.integers(0, 9), st.sampled_from([None, "validation", "test"]))), st.integers(2, 4)
)
def test_each_patient_is_held_out_once_and_whole_across_data_sets(rows, count):
    rows = [*rows, *((patient, None) for patient in range(4))]
    cases = [Case(str(n), Path(str(n)), split=split, patient_id=f"p{p}") for n, (p, split) in enumerate(rows)]
    runs = folded([Dataset(str(half), None, cases[half::2], []) for half in (0, 1)], count)
    held = [case.id for _, fold in runs for case in fold.cases]
    assert sorted(held) == sorted(case.id for case in cases if case.split != "test")
    for datasets, fold in runs:
        assert {case.id for case in datasets[1].cases} == {case.id for case in cases[1::2]}
        learned = {case.patient_id for one in datasets for case in one.cases if case.split != "test"}
        assert learned.isdisjoint(case.patient_id for case in fold.cases)


def test_each_photo_is_scored_by_a_model_that_never_saw_it(small, outlined, tmp_path):
    scores = cross_validate(replace(small, steps=2, hold_out=0.2), [outlined], tmp_path, 2)
    assert {fold: one.images for fold, one in scores.items()} == {"1": 9, "2": 9, "all": 18}
    keys = {case.id: case.key for case in read_dataset(outlined).cases}
    cards = {fold: Model(tmp_path / f"fold-{fold}/tiny.onnx").card for fold in "12"}
    for row in csv.DictReader((tmp_path / "held-out.csv").read_text(encoding="utf-8-sig").splitlines()):
        seen = [
            fold for fold, card in cards.items() if keys[row["image"]] in card.trained_on | card.calibrated_on
        ]
        assert seen == list(cards.keys() - {row["fold"]})
    with pytest.raises(InputError, match="from 2 to 18 folds"):
        cross_validate(small, [outlined], tmp_path, 19)
