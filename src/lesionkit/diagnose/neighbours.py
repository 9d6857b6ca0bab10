"""The nearest of other patients' lesions, by the cosine of their embeddings."""

import numpy as np

_SAME_PHOTO = 0.995


class Index:
    """An embedding and a patient for each lesion."""

    def __init__(self, embeddings: np.ndarray, patients: np.ndarray) -> None:
        self.patients, self._embeddings = patients, embeddings.astype(np.float32)
        self._names, self._codes = np.unique(patients, return_inverse=True)
        # What all of one clinic's photos have in common says nothing of which are alike.
        self._centre = self._embeddings.mean(axis=0)
        self._directions = self._direction(self._embeddings)

    def nearest(
        self, embedding: np.ndarray, patient: str, among: np.ndarray, count: int
    ) -> list[tuple[int, float]]:
        """The places and cosines of up to `count` of `among`, one a patient, nearest first.

        A copy of the photo gives its patient away, whatever the id says.
        """
        cosines = self._directions @ self._direction(embedding)
        taken = {
            *np.flatnonzero(self._names == patient).tolist(),
            *self._codes[cosines > _SAME_PHOTO].tolist(),
        }
        found: list[tuple[int, float]] = []
        for place in np.argsort(-cosines).tolist():
            if among[place] and (code := int(self._codes[place])) not in taken:
                taken.add(code)
                found.append((place, float(cosines[place])))
                if len(found) == count:
                    break
        return found

    def nearest_to_own(self, place: int, among: np.ndarray, count: int) -> list[tuple[int, float]]:
        return self.nearest(self._embeddings[place], self.patients[place], among, count)

    def _direction(self, embeddings: np.ndarray) -> np.ndarray:
        offsets = embeddings - self._centre
        return offsets / np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-12)
