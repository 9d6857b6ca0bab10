from dataclasses import replace

import pytest
from made_data import lesion, save

from lesionkit.datasets.hints import Hints
from lesionkit.datasets.read import read_dataset
from lesionkit.errors import InputError
from lesionkit.train.corpus import gather


def clinic(folder, seeds, columns="dx", row=lambda seed: "nv"):
    for seed in seeds:
        save(folder / f"p{seed}.png", lesion(seed)[0])
    (folder / "labels.csv").write_text(f"image,{columns}\n" + "".join(f"p{n},{row(n)}\n" for n in seeds))
    return folder


@pytest.fixture
def gathered(tiny):
    def gathered(*paths, hold_out=0.3, drop_duplicates=True, **options):
        recipe = replace(tiny, hold_out=hold_out, drop_duplicates=drop_duplicates)
        return gather(paths, recipe, lambda case: case.diagnosis is not None, "a diagnosis", **options)

    return gathered


def ids(cases):
    return {case.id for case in cases}


def test_a_patient_stays_on_one_side_across_data_sets(gathered, tmp_path):
    first, second = (
        clinic(tmp_path / name, seeds, "dx,patient_id", lambda seed: f"nv,P{seed % 10}")
        for name, seeds in (("a", range(20)), ("b", range(20, 30)))
    )
    corpus = gathered(first, second)
    assert len(corpus.train) + len(corpus.validation) == 30
    assert {case.patient_id for case in corpus.train}.isdisjoint(
        case.patient_id for case in corpus.validation
    )


def test_of_two_copies_an_outline_learns_from_the_one_with_a_mask(tiny, tmp_path):
    bare, masked = (clinic(tmp_path / name, range(12)) for name in ("bare", "masked"))
    for seed in range(12):
        save(masked / f"p{seed}_segmentation.png", lesion(seed)[1])
    corpus = gather([bare, masked], replace(tiny, hold_out=0.3), lambda case: True, "a picture")
    assert [bool(case.mask) for case in corpus.train + corpus.validation] == [True] * 12


def test_nothing_of_a_test_or_validation_split_is_trained_on(gathered, tmp_path):
    splits = {0: "test", 1: "test", 2: "test", 3: "validation", 4: "validation"}
    first = clinic(
        tmp_path / "a", range(12), "dx,split,patient_id", lambda n: f"nv,{splits.get(n, 'train')},A{n}"
    )
    patients = {20: "A2", 21: "A3"}
    second = clinic(
        tmp_path / "b", [0, 20, 21, 22, 23, 24], "dx,patient_id", lambda n: f"nv,{patients.get(n, n)}"
    )
    save(second / "p22.png", lesion(1)[0][:, ::-1].copy())
    save(second / "p23.png", lesion(4)[0][::-1].copy())
    corpus = gathered(first, second, hold_out=0)
    assert ids(corpus.validation) == {"p3", "p4"}
    assert ids(corpus.train) == {f"p{n}" for n in [*range(5, 12), 24]}
    assert all(f"p{n}.png" in " ".join(corpus.notes) for n in (0, 20, 21, 22, 23))


def test_a_copy_is_used_once(gathered, tmp_path):
    data = clinic(tmp_path, range(12))
    save(data / "p11.png", lesion(0)[0][::-1].copy())
    for drop_duplicates, count in ((True, 11), (False, 12)):
        corpus = gathered(data, data, drop_duplicates=drop_duplicates)
        assert len(corpus.train) + len(corpus.validation) == count


def test_a_small_data_set_gets_enough_to_validate_on(gathered, tmp_path):
    data = clinic(tmp_path, range(24), row=lambda seed: "nv" if seed % 4 else "mel")
    corpus = gathered(
        data, hold_out=0.01, lacks=lambda cases: "" if any(c.melanoma for c in cases) else "melanoma"
    )
    assert 5 <= len(corpus.validation) < len(corpus.train)
    assert any(case.melanoma for case in corpus.validation)
    assert "was raised" in corpus.notes[-2]
    assert "rough" in corpus.notes[-1]


def test_a_side_that_lacks_something_is_refused(gathered, tmp_path):
    with pytest.raises(InputError, match="has no melanoma"):
        gathered(clinic(tmp_path / "a", range(8)), lacks=lambda cases: "melanoma")
    with pytest.raises(InputError, match=r"has no photos\. Add photos of more patients"):
        gathered(clinic(tmp_path / "b", range(8), "dx,patient_id", lambda seed: "nv,one"))


def test_what_the_starting_model_learned_does_not_validate(gathered, tmp_path):
    data = clinic(tmp_path, range(24), "dx,split", lambda seed: f"nv,{'val' if seed < 4 else 'train'}")
    learned = [case for case in read_dataset(data).cases if int(case.id[1:]) % 2]
    corpus = gathered(data, learned=frozenset(case.key for case in learned))
    assert ids(learned) <= ids(corpus.train)
    assert {"p0", "p2"} <= ids(corpus.validation)


def test_the_users_word_on_a_table_is_taken_and_said_back(gathered, tmp_path):
    coded = clinic(tmp_path / "a", range(10), "code", lambda seed: seed % 2 + 1)
    corpus = gathered(coded, hints=Hints({"diagnosis": "code"}, {"1": "nv", "2": "mel"}))
    assert sorted(case.diagnosis for case in corpus.train + corpus.validation) == ["mel"] * 5 + ["nv"] * 5
    assert any('diagnosis from "code"' in note for note in corpus.notes)
