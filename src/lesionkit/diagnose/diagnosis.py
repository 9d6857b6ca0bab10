"""What a classifier concludes about a lesion."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from lesionkit.files.fields import About
from lesionkit.photo.grid import Grid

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
        About(
            "They sum to 1. Unknown for a diagnosis that the model lacks.",
            "",
            0,
            1,
            column="p_{}",
            parts=NAMES,
        ),
    ] = None
    suspicious: Annotated[
        bool | None,
        About("The malignant diagnoses pass the operating point, if any. `false` does not exclude cancer."),
    ] = None
    malignant_probability: Annotated[
        float | None, About("The sum of the malignant diagnoses, which `suspicious` is decided on.", "", 0, 1)
    ] = None
    embedding: Annotated[np.ndarray | None, About("The network's features of the lesion.")] = field(
        default=None, compare=False, repr=False
    )
    evidence: Annotated[Grid | None, About("Each patch's log-odds of malignancy.", only_stored=True)] = field(
        default=None, compare=False, repr=False
    )

    def __post_init__(self) -> None:
        if self.malignant_probability is None:
            shares = self.probabilities or {"mel": self.melanoma_probability}
            total = sum(shares.get(name, 0.0) for name in MALIGNANT)
            object.__setattr__(self, "malignant_probability", min(total, 1.0))

    @property
    def other_cancer(self) -> str | None:
        """The likeliest malignant diagnosis of a suspicious lesion, unless that is melanoma."""
        if not (self.suspicious and self.probabilities):
            return None
        likeliest = max(MALIGNANT, key=lambda name: (self.probabilities or {}).get(name, 0.0))
        return None if likeliest == "mel" else likeliest
