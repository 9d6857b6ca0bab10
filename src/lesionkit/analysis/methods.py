"""The table of methods."""

from collections.abc import Callable
from dataclasses import dataclass

from lesionkit.analysis.default import network_method
from lesionkit.analysis.method import Method
from lesionkit.models.model import bundled


@dataclass(frozen=True)
class Entry:
    summary: str
    build: Callable[[], Method]


METHODS: dict[str, Entry] = {
    "default": Entry(
        "Our outline network and our diagnosis network. The most accurate.",
        lambda: network_method("default", bundled("outline")),
    ),
}
