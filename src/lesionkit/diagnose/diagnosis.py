"""What a classifier concludes about a lesion."""

from dataclasses import dataclass

NAMES = {
    "mel": "melanoma",
    "nv": "melanocytic naevus",
    "bcc": "basal cell carcinoma",
    "akiec": "actinic keratosis or intraepithelial carcinoma",
    "bkl": "benign keratosis",
    "df": "dermatofibroma",
    "vasc": "vascular lesion",
}
DIAGNOSES = tuple(NAMES)
MALIGNANT = ("mel", "bcc", "akiec")


@dataclass(frozen=True)
class Diagnosis:
    """Calibrated probabilities.

    `probabilities` is None unless the classifier tells the seven diagnoses apart, and `suspicious` is
    None unless its card states an operating point.
    """

    melanoma_probability: float
    probabilities: dict[str, float] | None = None
    suspicious: bool | None = None

    @property
    def other_cancer(self) -> str | None:
        """The likeliest malignant diagnosis of a suspicious lesion, unless that is melanoma."""
        if not (self.suspicious and self.probabilities):
            return None
        likeliest = max(MALIGNANT, key=self.probabilities.__getitem__)
        return None if likeliest == "mel" else likeliest
