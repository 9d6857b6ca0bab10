"""How many millimetres lie between two ticks.

No numeral is read. The answer follows from which ticks are longer, and from how wide each spacing would make
the photo: a dermatoscope sees between about 6 and 40 mm.
"""

import numpy as np

from lesionkit.measure.ruler.ticks import Ticks

Pattern = tuple[int, ...]
_FIELD_MM = (6.0, 40.0)
_CAMERA_FIELD_MM = (6.0, 200.0)
_TOO_NARROW_FOR_HALVES = 16  # pitches across the photo, which as half millimetres would make 8 mm
_GROUPS = (5, 10, 2)  # of two that fit equally, the first
_BY_NO_RULE = 0
_MISFIT = 0.34  # ticks of the wrong length, for each that should be longer


def spacing_mm(ticks: Ticks, across: float, dermoscopic: bool, on_paper: bool) -> tuple[float, bool]:
    """The likeliest spacing, and whether it is the only one. `across` is the photo's long side in pitches."""
    narrowest, widest = _FIELD_MM if dermoscopic else _CAMERA_FIELD_MM
    pattern = _tips(ticks)
    if pattern and pattern[0] == 2:
        # Halves of halves are inches, and from afar a ruler's centimetres alternate too.
        plain = pattern == (2,) or (pattern == (2, _BY_NO_RULE) and across > _FIELD_MM[1])
        mm, sure = 0.5, len(ticks.index) > 5 and (pattern[:2] == (2, 5) or (plain and dermoscopic))
    elif across > 1.5 * _FIELD_MM[1]:
        # Tenths on a dermatoscope's glass look just like millimetres on paper from ten times as far.
        mm = 0.1 if dermoscopic else 1.0
        sure = on_paper != dermoscopic and (pattern in ((5, 2), (10,)) or (pattern == (5,) and on_paper))
    elif pattern == ():
        # Four or five like ticks may lie between the longer ones of a millimetre ruler. More cannot.
        whole = ticks.index[~ticks.cut.any(0)]
        few = len(np.unique(whole % 5)) < 5 and np.ptp(ticks.index) < 6
        most = 30 if np.any(np.diff(whole) == 1) else _TOO_NARROW_FOR_HALVES
        mm, sure = 1.0, few and dermoscopic and across < most
    else:
        mm, sure = 1.0, pattern in ((5,), (5, 2)) or (pattern == (10,) and on_paper)
        # On glass, ticks far longer than their spacing are tenths, in a photo that was cropped or magnified.
        sure &= on_paper or not dermoscopic or across < 20 or ticks.length < 1.5 * ticks.pitch
    # Ticks with finer ones between them, which could not be followed, are known only as halves of tenths.
    sure &= ticks.parts == 1 or (ticks.parts == 5 and mm == 0.5 and dermoscopic and not on_paper)
    if not sure and mm == 1 and across > widest:
        return 0.5, False
    return mm, sure and narrowest <= mm * across <= widest


def _tips(ticks: Ticks) -> Pattern | None:
    """The pattern on the side where ticks differ most in reach. On the other they stand on one line."""
    step = max(0.22 * ticks.length, 1.2)
    patterns = []
    for beyond, cut in zip(ticks.reach, ticks.cut, strict=True):
        # A tick that is cut by the frame, or shorter than the short ones and so hidden, may be a longer one.
        known = (~cut & (beyond > -step)) | (beyond > step)
        patterns.append((np.sum(beyond > step), _pattern(ticks.index[known], beyond[known], step)))
    (_, feet), (_, tips) = sorted(patterns, key=lambda side: (bool(side[1]), side[0]))
    return None if tips == () and feet is None else tips


def _pattern(index: np.ndarray, beyond: np.ndarray, step: float) -> Pattern | None:
    """(5, 2) if every fifth tick is longer and every second of those longer still. None if by no rule."""
    if len(index) < 2:
        return ()
    longer = beyond > np.sort(beyond)[len(beyond) // 4] + step
    if longer.sum() <= len(index) // 15:
        return ()
    dues = [index % group == np.bincount(index[longer] % group).argmax() for group in _GROUPS]
    misfits = [np.sum(due != longer) / due.sum() for due in dues]
    group, due = _GROUPS[best := int(np.argmin(misfits))], dues[best] & longer
    if min(misfits) > (_MISFIT if len(index) > 7 else 0):
        return None
    if group == 10 and due.sum() < 2:  # A hair may lengthen one tick.
        return None
    coarser = _pattern(index[due] // group, beyond[due], step)
    if group != 2:
        # Of the fifth ticks, every second may be longer again. Nothing else about them matters.
        return (group, 2) if group == 5 and coarser and (coarser[0] == 2 or due.sum() < 5) else (group,)
    if coarser is None or due.sum() < (7 if coarser else 3):
        return 2, _BY_NO_RULE
    return 2, *coarser
