"""Whether a lesion grew, given its measurements at two visits and the photos' relative scale."""

from lesionkit.measure.measurements import Measurements

# Outlines of an unchanged lesion differ by less than this share of its width when it is turned, shifted,
# zoomed and relit. Measured with the default method by benchmarks/compare.py.
MARGIN = 0.10


def widening(before: Measurements, after: Measurements, zoom: float) -> float:
    """The larger of the relative changes in diameter and in mean width, so that growth across counts too.

    `zoom` is how many of the later photo's pixels span the skin of one pixel of the earlier.
    """
    return max(after.diameter_px / before.diameter_px, (after.area_px / before.area_px) ** 0.5) / zoom - 1


def judge_growth(before: Measurements, after: Measurements, zoom: float) -> tuple[bool | None, str]:
    """The answer, and the same in words."""
    change = widening(before, after, zoom)
    if before.cut_off:
        return None, "Growth cannot be judged: the earlier photo does not show the whole lesion."
    if change > MARGIN:
        return True, f"The lesion grew: it is {'at least ' * after.cut_off}{change:.0%} wider."
    if after.cut_off:
        return None, "Growth cannot be excluded: the later photo does not show the whole lesion."
    if change < -MARGIN:
        return False, f"The lesion did not grow, but it changed: it is {-change:.0%} narrower."
    return False, f"No growth beyond the margin of {MARGIN:.0%} in width. This does not exclude other change."
