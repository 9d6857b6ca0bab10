"""Probabilities as people read them."""

from lesionkit.diagnose.diagnosis import MALIGNANT, Diagnosis


def percent(share: float) -> str:
    """Never 0% or 100%, which would claim a certainty that no model has."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def malignant_probability(diagnosis: Diagnosis) -> float:
    shares = diagnosis.probabilities
    return round(sum(shares[name] for name in MALIGNANT), 4) if shares else diagnosis.melanoma_probability
