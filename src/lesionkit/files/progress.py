"""How a long job shows its progress: it takes its items through a function that the caller gives."""

from collections.abc import Iterable
from typing import Protocol


class Progress(Protocol):
    def __call__[Item](self, items: Iterable[Item], total: int, /, what: str = "") -> Iterable[Item]: ...


def silent[Item](items: Iterable[Item], total: int, /, what: str = "") -> Iterable[Item]:
    return items
