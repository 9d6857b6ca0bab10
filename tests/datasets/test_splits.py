from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from lesionkit.datasets.case import Case
from lesionkit.datasets.splits import hold_out


def cases_of(patients):
    return [Case(str(n), Path(f"{n}.jpg"), patient_id=f"p{patient}") for n, patient in enumerate(patients)]


@settings(max_examples=50, derandomize=True, database=None)
@given(st.lists(st.integers(0, 20)), st.floats(0, 1), st.integers(0, 9))
def test_patients_stay_whole_and_new_cases_move_none(patients, share, seed):
    cases = cases_of(patients)
    kept, held = hold_out(cases, share, seed)
    assert len(kept) + len(held) == len(cases)
    assert not {case.patient_id for case in kept} & {case.patient_id for case in held}
    earlier = cases[: len(cases) // 2]
    assert hold_out(earlier, share, seed)[1] == [case for case in held if case in earlier]


def test_the_share_is_met_and_the_seed_matters():
    cases = cases_of(range(2000))
    assert 360 < len(hold_out(cases, 0.2, 0)[1]) < 440
    assert hold_out(cases, 0.2, 0) != hold_out(cases, 0.2, 1)
