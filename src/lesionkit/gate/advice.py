"""Which doubts withhold an answer, and what would remove each."""

from collections.abc import Collection

from lesionkit.gate.quality import FAULTS

LEAST_CONFIDENCE = 0.35
"""Of the outline. Below it, most of what was outlined is probably not the lesion."""

RETAKE = "Take a sharp close-up of the skin in white light, with the whole lesion in the middle."

WITHHOLDING = {
    "greyscale": "Use a photo in colour.",
    "poor_quality": RETAKE,
    "no_clear_lesion": "Take the photo from closer, with the lesion in the middle.",
    "unfamiliar": f"{RETAKE} If it is one already, the lesion needs a doctor's eye.",
    "not_dermoscopic": "Take the photo through a dermatoscope, or give its kind if you did.",
    "doubtful_outline": "Draw or confirm the outline, or take a closer photo with the lesion in the middle.",
}
"""With any of these warnings, the probabilities and `suspicious` are all withheld."""


def advice(warnings: Collection[str], fault: str | None = None) -> str | None:
    """The remedy for the gravest of these warnings, or None where none of them withholds the answer."""
    remedies = WITHHOLDING | ({"poor_quality": FAULTS[fault]} if fault else {})
    return next((remedy for code, remedy in remedies.items() if code in warnings), None)
