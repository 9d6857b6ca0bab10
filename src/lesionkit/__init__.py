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
    from lesionkit.analysis.method import Method
    from lesionkit.analysis.result import Result
    from lesionkit.change.compare import Comparison, compare
    from lesionkit.report.frame import load_results

__all__ = ["Analyzer", "Comparison", "Method", "Result", "analyze", "compare", "load_results"]

_HOMES = {
    "Analyzer": "analysis.analyzer",
    "Comparison": "change.compare",
    "Method": "analysis.method",
    "Result": "analysis.result",
    "analyze": "analysis.analyzer",
    "compare": "change.compare",
    "load_results": "report.frame",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command pays only for what it runs."""
    if name not in _HOMES:
        raise AttributeError(f"module 'lesionkit' has no attribute {name!r}")
    return getattr(import_module(f"lesionkit.{_HOMES[name]}"), name)
