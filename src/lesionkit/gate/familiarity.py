"""How unlike a lesion is to all that a diagnosis network has learned from, by its embedding."""

from typing import Any

import numpy as np

from lesionkit.models.card import Card

_CENTRES = 48
_ROOM = 1.25  # times the strangeness that one familiar photo in a thousand has


def strangeness(embeddings: np.ndarray, centres: Any) -> np.ndarray:
    """One minus the cosine to the nearest centre."""
    return 1 - (_unit(embeddings) @ _unit(np.asarray(centres, np.float32)).T).max(axis=-1)


def is_unfamiliar(embedding: np.ndarray | None, card: Card | None) -> bool:
    familiar = card.settings.get("familiar") if card else None
    if embedding is None or not familiar:
        return False
    return bool(strangeness(embedding, familiar["centres"]) > familiar["limit"])


def fit_familiar(embeddings: np.ndarray) -> dict[str, Any]:
    """For a card's settings. The limit is measured on photos that the centres were not fitted to."""
    from sklearn.cluster import KMeans

    fitted, measured = _unit(embeddings[::2]), embeddings[1::2]
    centres = KMeans(min(_CENTRES, len(fitted)), random_state=0).fit(fitted).cluster_centers_
    whole = (99 * centres / np.abs(centres).max()).round().astype(int).tolist()
    return {"centres": whole, "limit": _ROOM * float(np.quantile(strangeness(measured, whole), 0.999))}


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
