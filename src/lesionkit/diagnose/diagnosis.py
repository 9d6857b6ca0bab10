"""What a classifier concludes about a lesion."""

from dataclasses import dataclass
from typing import Annotated

from lesionkit.files.fields import About

NAMES = {
    "mel": "melanoma",
    "nv": "melanocytic naevus",
    "bcc": "basal cell carcinoma",
    "akiec": "actinic keratosis or intraepithelial carcinoma",
    "bkl": "benign keratosis",
    "df": "dermatofibroma",
    "vasc": "vascular lesion",
    "scc": "squamous cell carcinoma",
}
DIAGNOSES = tuple(NAMES)
MALIGNANT = ("mel", "bcc", "akiec", "scc")


@dataclass(frozen=True)
class Diagnosis:
    """Calibrated probabilities."""

    melanoma_probability: Annotated[
        float, About("Calibrated on the population that the model's card names.", "", 0, 1)
    ]
    probabilities: Annotated[
        dict[str, float] | None,
        About("They sum to 1. Unknown for a two-class model.", "", 0, 1, column="p_{}", parts=NAMES),
    ] = None
    suspicious: Annotated[
        bool | None,
        About("The malignant diagnoses pass the operating point, if any. `false` does not exclude cancer."),
    ] = None

    @property
    def other_cancer(self) -> str | None:
        """The likeliest malignant diagnosis of a suspicious lesion, unless that is melanoma."""
        if not (self.suspicious and self.probabilities):
            return None
        likeliest = max(MALIGNANT, key=self.probabilities.__getitem__)
        return None if likeliest == "mel" else likeliest
