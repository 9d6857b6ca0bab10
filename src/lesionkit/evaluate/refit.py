"""Adjust a classifier's answers to a clinic's cases, and cross-validate that. Arrays in, arrays out."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from lesionkit.datasets.case import Case
from lesionkit.datasets.folds import deal
from lesionkit.diagnose.diagnosis import MALIGNANT, Diagnosis
from lesionkit.errors import InputError
from lesionkit.evaluate.scores import auc

FOLDS = 5
FEWEST_TO_LEARN = 5  # photos of a diagnosis
# How far each part is expected to move from the model's own, as a standard deviation.
_SCALE_SD, _BIAS_SD, _LAYER_SD = 0.5, 2.0, 1.5
_SURE_GAIN = 1.0  # standard errors of the cross-validated gain in AUC


@dataclass(frozen=True, eq=False)
class Lesions:
    """A row a case: the logarithms of the model's present probabilities of `classes`, and its embedding."""

    cases: list[Case]
    classes: tuple[str, ...]
    logs: NDArray[np.float64]
    embeddings: NDArray[np.float64] | None = None

    def __getitem__(self, chosen: NDArray[np.bool_]) -> Lesions:
        cases = [case for case, kept in zip(self.cases, chosen, strict=True) if kept]
        embeddings = None if self.embeddings is None else self.embeddings[chosen]
        return Lesions(cases, self.classes, self.logs[chosen], embeddings)

    @property
    def melanoma(self) -> NDArray[np.bool_]:
        return np.array([bool(case.melanoma) for case in self.cases])

    @property
    def benign(self) -> NDArray[np.bool_]:
        return np.array([case.presumed_benign for case in self.cases])

    @property
    def possible(self) -> NDArray[np.bool_]:
        """For each case, the classes that its label allows."""
        return np.array([case.possible(self.classes) for case in self.cases])

    @property
    def lacking(self) -> NDArray[np.bool_]:
        """For each class, whether too few labels allow it for anything to be learned of it."""
        return self.possible.sum(axis=0) < FEWEST_TO_LEARN

    def malignancy(self, probabilities: NDArray[np.float64]) -> NDArray[np.float64]:
        return probabilities[:, np.isin(self.classes, MALIGNANT)].sum(axis=1)


def lesions_of(answered: dict[Case, Diagnosis], classes: tuple[str, ...]) -> Lesions:
    logs = np.log(
        [[max((one.probabilities or {})[name], 1e-30) for name in classes] for one in answered.values()]
    )
    embeddings = [one.embedding for one in answered.values() if one.embedding is not None]
    return Lesions(list(answered), classes, logs, np.array(embeddings, float) if embeddings else None)


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The new logits are `scale` × logs + `bias` + embedding · `weights`."""

    scale: float
    bias: NDArray[np.float64]
    weights: NDArray[np.float64] | None = None

    def probabilities(self, lesions: Lesions) -> NDArray[np.float64]:
        layer = 0 if self.weights is None or lesions.embeddings is None else lesions.embeddings @ self.weights
        return softmax(self.scale * lesions.logs + self.bias + layer, axis=1)


@dataclass(frozen=True, eq=False)
class Refit:
    """`probabilities` and `flagged` are cross-validated: no case's come from a fit that it took part in.

    `layer_gain` is the cross-validated gain in melanoma AUC from a new last layer, if one was tried.
    For the prevalence, each case counts `case_weights` times and each class's odds are multiplied by `shift`.
    """

    adjustment: Adjustment
    threshold: float
    probabilities: NDArray[np.float64]
    flagged: NDArray[np.bool_]
    folds: NDArray[np.intp]
    layer_gain: float | None
    case_weights: NDArray[np.float64]
    shift: NDArray[np.float64]


def refit(lesions: Lesions, sensitivity: float, prevalence: float | None = None) -> Refit:
    """A new scale and biases, a new last layer if that clearly gains, and the threshold for both."""
    folds, melanoma = np.array(deal(lesions.cases, FOLDS)), lesions.melanoma
    mel, gain = lesions.classes.index("mel"), None
    chosen = replace(lesions, embeddings=None)
    held_out = _held_out(chosen, folds)
    if lesions.embeddings is not None:
        layered = _held_out(lesions, folds)
        gain, error = _auc_gain(melanoma, held_out[:, mel], layered[:, mel])
        if gain > _SURE_GAIN * error:
            chosen, held_out = lesions, layered
    adjustment, weight = fit(chosen), 1.0 if prevalence is None else _benign_weight(lesions, prevalence)
    shift = np.where(np.isin(lesions.classes, MALIGNANT), 1 / weight, 1)
    adjustment = replace(adjustment, bias=adjustment.bias + np.log(shift))
    held_out = softmax(np.log(held_out * shift), axis=1)
    # A last layer is surer of the cases that it learned from, so the threshold is set on the others.
    malignancy = lesions.malignancy(held_out)
    flagged = flagged_at(sensitivity, malignancy, melanoma, folds)
    threshold = threshold_for(sensitivity, malignancy[melanoma])
    return Refit(
        adjustment, threshold, held_out, flagged, folds, gain, np.where(lesions.benign, weight, 1), shift
    )


def fit(lesions: Lesions) -> Adjustment:
    """The likeliest adjustment, each part drawn toward no change.

    The likelihood is that of each label given that the lesion has one of the diagnoses that the cases
    have. So it says nothing of the others, and they stay as likely as they were.
    """
    learned = ~lesions.lacking
    labels = lesions.possible[:, learned]
    used = labels.any(axis=1)
    labels, logs = labels[used], lesions.logs[used][:, learned]
    embeddings = np.empty((len(logs), 0)) if lesions.embeddings is None else lesions.embeddings[used]
    centre = embeddings.mean(axis=0)
    step = _LAYER_SD / (np.sqrt(embeddings.var(axis=0).sum()) or 1)
    features = np.column_stack([np.full(len(logs), _BIAS_SD), (embeddings - centre) * step])

    def parts(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        return math.exp(_SCALE_SD * values[0]), values[1:].reshape(features.shape[1], -1)

    def cost(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scale, layer = parts(values)
        logits = scale * logs + features @ layer
        allowed = np.where(labels, logits, -np.inf)
        slope = softmax(logits, axis=1) - softmax(allowed, axis=1)
        loss = (logsumexp(logits, axis=1) - logsumexp(allowed, axis=1)).sum() + values @ values / 2
        return loss, values + np.append(_SCALE_SD * scale * (slope * logs).sum(), features.T @ slope)

    start = np.zeros(1 + features.shape[1] * logs.shape[1])
    scale, layer = parts(minimize(cost, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x)
    # Together the learned diagnoses keep their weight against the rest.
    rise = np.mean(logsumexp(scale * logs + features @ layer, axis=1) - scale * logsumexp(logs, axis=1))
    bias, weights = np.zeros(len(learned)), np.zeros((len(centre), len(learned)))
    weights[:, learned] = layer[1:] * step
    bias[learned] = layer[0] * _BIAS_SD - rise
    return Adjustment(scale, bias - centre @ weights, weights if len(centre) else None)


def _benign_weight(lesions: Lesions, prevalence: float) -> float:
    """How many times each benign case must count for melanomas to be that share of all.

    A set of biopsied lesions has the clinic's cancers, and too few of its benign lesions.
    """
    melanomas, cancers = lesions.melanoma.sum(), (~lesions.benign).sum()
    if prevalence >= melanomas / cancers:
        raise InputError(
            f"Melanomas are {melanomas / cancers:.1%} of the cancers in this data, "
            f"so they cannot be {prevalence:.1%} of all lesions."
        )
    return float((melanomas / prevalence - cancers) / lesions.benign.sum())


def threshold_for(sensitivity: float, melanomas: NDArray[np.float64]) -> float:
    """The score that a new melanoma reaches with that chance: the kth of n has k / (n + 1) below it."""
    return float(np.quantile(melanomas, 1 - sensitivity, method="weibull"))


def flagged_at(
    sensitivity: float, malignancy: NDArray[np.float64], melanoma: NDArray[np.bool_], folds: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """Each case by the threshold of the other folds' melanomas."""
    thresholds = [threshold_for(sensitivity, malignancy[melanoma & (folds != k)]) for k in range(FOLDS)]
    return malignancy >= np.array(thresholds)[folds]


def _held_out(lesions: Lesions, folds: NDArray[np.intp]) -> NDArray[np.float64]:
    probabilities = np.empty_like(lesions.logs)
    for k in range(FOLDS):
        probabilities[folds == k] = fit(lesions[folds != k]).probabilities(lesions[folds == k])
    return probabilities.clip(1e-100)


def _auc_gain(
    truth: NDArray[np.bool_], old: NDArray[np.float64], new: NDArray[np.float64]
) -> tuple[float, float]:
    """The gain, and DeLong's standard error of it."""

    def placed(scores: NDArray[np.float64], side: NDArray[np.bool_]) -> NDArray[np.float64]:
        return np.searchsorted(np.sort(scores[~side]), scores[side]) / (~side).sum()

    variance = sum(np.var(placed(new, side) - placed(old, side)) / side.sum() for side in (truth, ~truth))
    return auc(truth, new) - auc(truth, old), math.sqrt(variance)
