"""What the training loop needs from each kind of model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from torch import Tensor, nn

from lesionkit.datasets.case import Case
from lesionkit.models.card import Card
from lesionkit.models.model import Model, Run
from lesionkit.train.recipe import Recipe
from lesionkit.train.store import Sample, Store


@dataclass(frozen=True)
class Task:
    """A subclass's further fields are the recipe's `[settings]`."""

    recipe: Recipe
    needs: ClassVar[str]
    """What a usable case has, for the message when none does."""
    taught_each_step: ClassVar[bool] = False
    """Whether a teacher answers every example as it is drawn."""

    def usable(self, case: Case) -> bool:
        raise NotImplementedError

    def lacks(self, cases: Sequence[Case]) -> str:
        """What the training and the validation cases must each hold and these do not, such as "melanoma"."""
        return ""

    def prepare(self, case: Case) -> Sample:
        """Decode a case once, for the store."""
        raise NotImplementedError

    def taught(self, teacher: Model, case: Case) -> Sample:
        """The same for a training case, with what a teacher makes of it, unless it teaches at each step."""
        return self.prepare(case)

    def network(self, train: Store) -> nn.Module:
        raise NotImplementedError

    def chances(self, cases: Sequence[Case]) -> np.ndarray:
        """How often each case is drawn, in any unit."""
        return np.ones(len(cases))

    def example(self, train: Store, index: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        """An augmented picture at the recipe's size, followed by its targets."""
        raise NotImplementedError

    def loss(self, output: Tensor, *targets: Tensor) -> Tensor:
        raise NotImplementedError

    def score(self, run: Run, validation: Store) -> dict[str, float]:
        """Validation figures. The weights with the highest first figure are kept."""
        raise NotImplementedError

    def finish(self, model: Model, validation: Store) -> Card:
        """The exported model's card, with all that is fitted on validation data."""
        raise NotImplementedError
