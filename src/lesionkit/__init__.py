"""A dermoscopic photo in; the lesion's outline, measurements and melanoma probability out."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# ONNX Runtime's wheels send telemetry unless this is set before they are imported. Every process that
# runs our code, workers and training included, passes through here first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.1.0"

if TYPE_CHECKING:
    from lesionkit.analysis.analyzer import Analyzer, analyze
    from lesionkit.analysis.compare import Comparison, compare
    from lesionkit.analysis.method import Method
    from lesionkit.analysis.result import Result

__all__ = ["Analyzer", "Comparison", "Method", "Result", "analyze", "compare"]

_HOMES = {
    "Analyzer": "analyzer",
    "Comparison": "compare",
    "Method": "method",
    "Result": "result",
    "analyze": "analyzer",
    "compare": "compare",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for what it runs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lesionkit' has no attribute {name!r}")
    return getattr(import_module(f"lesionkit.analysis.{_HOMES[name]}"), name)
