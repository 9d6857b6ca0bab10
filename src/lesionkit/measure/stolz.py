"""Stolz's dermoscopic score. Its D counts structures; it is not the clinical rule's diameter."""

from lesionkit.errors import InputError


def stolz_abc(asymmetry: int, border: int, colour_count: int) -> float:
    """The A, B and C parts: 0.5 to 6.4."""
    return round(1.3 * asymmetry + 0.1 * border + 0.5 * colour_count, 1)


def stolz_score(abc: float, structures: int) -> float:
    """The total: 1.0 to 8.9."""
    return round(abc + 0.5 * structures, 1)


def check_structures(structures: int | None) -> None:
    if structures is not None and structures not in range(1, 6):
        raise InputError(f"the count of dermoscopic structures must be from 1 to 5, not {structures}")
