"""How a diagnosis is kept from learning where a photo came from in place of what it shows."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from sklearn.cluster import KMeans

from lesionkit.datasets.case import Case
from lesionkit.train.corpus import FOLDER
from lesionkit.train.store import Store

_MELANOMA_SHARE = 0.3
_MOST_OFTEN = 6  # times the mean chance: a source's few melanomas would be learned by heart
_PHOTOS_A_LOOK, _MOST_LOOKS = 300, 8
_COMMON = 0.1  # of every group's mix is the common one, so that no diagnosis is ruled out in any


def source(case: Case) -> str:
    """A data set's photos of one kind."""
    return case.columns[FOLDER] + (", camera" if case.kind == "camera" else "")


def _clinics(cases: Sequence[Case], column: str) -> np.ndarray:
    return np.unique([f"{source(c)}/{c.columns.get(column, '')}" for c in cases], return_inverse=True)[1]


def chances(cases: Sequence[Case], column: str) -> np.ndarray:
    """Sources, and their diagnoses, by the root of their size; melanoma equally often in each clinic."""
    sizes = Counter((source(case), case.diagnosis) for case in cases)
    odds = np.array([sizes[source(case), case.diagnosis] ** -0.5 for case in cases])
    melanoma, clinics = np.array([bool(case.melanoma) for case in cases]), _clinics(cases, column)
    sides = 2 * clinics + melanoma
    shares = np.where(melanoma, _MELANOMA_SHARE, 1 - _MELANOMA_SHARE)
    odds *= shares * np.bincount(clinics)[clinics] / np.bincount(sides, odds)[sides]
    sources = np.unique([source(case) for case in cases], return_inverse=True)[1]
    odds *= (np.sqrt(np.bincount(sources)) / np.bincount(sources, odds))[sources]
    return np.minimum(odds, _MOST_OFTEN * odds.mean())


def look(pixels: np.ndarray) -> np.ndarray:
    """The colour of the skin round a lesion's crop, and how much of it is a dermatoscope's dark ring."""
    rim = np.concatenate([pixels[[1, -2], ::4].reshape(-1, 3), pixels[::4, [1, -2]].reshape(-1, 3)])
    red, green, blue = np.log(np.percentile(rim, 70, axis=0) + 8)
    return np.array([3 * (red - green), 3 * (blue - green), green, 2 * np.mean(rim.max(axis=1) < 40)])


def look_groups(train: Store, column: str) -> np.ndarray:
    """Each clinic's photos in groups of one look, which stand for its devices."""
    looks, clinics = np.array([look(sample.pixels) for sample in train]), _clinics(train.cases, column)
    groups = clinics * _MOST_LOOKS
    for clinic, size in enumerate(np.bincount(clinics)):
        if (count := min(size // _PHOTOS_A_LOOK, _MOST_LOOKS)) > 1:
            groups[clinics == clinic] += KMeans(count, random_state=0).fit_predict(looks[clinics == clinic])
    return np.unique(groups, return_inverse=True)[1]


@lru_cache(1)
def leanings(train: Store, column: str) -> np.ndarray:
    """For each case, the log of how much likelier each diagnosis is in its group than in all, as drawn.

    The loss adds these to the logits (Menon et al. 2021). What the group gives away is then known already,
    and the network gains nothing by recognising a clinic or a device.
    """
    odds, allowed = chances(train.cases, column), np.array([case.possible() for case in train.cases])
    common = odds @ (allowed / allowed.sum(axis=1, keepdims=True)) / odds.sum() + 1e-6
    likely = allowed * common / (allowed @ common)[:, None]
    groups = look_groups(train, column)
    mixes = np.column_stack([np.bincount(groups, odds * share) for share in likely.T])
    mixes /= mixes.sum(axis=1, keepdims=True)
    return np.log(_COMMON + (1 - _COMMON) * mixes / (odds @ likely / odds.sum() + 1e-6))[groups].astype("f4")
