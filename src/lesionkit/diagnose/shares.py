"""Probabilities as people read them."""


def percent(share: float) -> str:
    """Never 0% or 100%, which would claim a certainty that no model has."""
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"
