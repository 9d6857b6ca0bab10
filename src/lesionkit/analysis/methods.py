"""The table of methods."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from lesionkit.analysis.method import Method
from lesionkit.methods.default import network_method
from lesionkit.models.model import bundled


@dataclass(frozen=True)
class MethodEntry:
    summary: str
    build: Callable[[], Method]


def _papers() -> ModuleType:
    """Their twenty modules are imported only for a method that runs them."""
    return import_module("lesionkit.analysis.papers")


def _ashraf(name: str, network: str) -> MethodEntry:
    return MethodEntry(
        f"Ashraf et al. 2022: inpainted hair, a {network}, four flips, a CRF. Diagnoses as the default does.",
        lambda: network_method(name, bundled(name)).switched(tta=True, crf=True),
    )


METHODS: dict[str, MethodEntry] = {
    "default": MethodEntry(
        "Our outline network and our diagnosis network. The most accurate.",
        lambda: network_method("default", bundled("outline")),
    ),
    "yolo-grabcut": MethodEntry(
        "Ünver and Ayan 2019: DullRazor, a YOLOv3 box, GrabCut. Diagnoses as the default does.",
        lambda: _papers().yolo_grabcut(bundled("yolo")),
    ),
    "yolo-fuzzy": MethodEntry(
        "Banerjee et al. 2020: a YOLOv3 box and class score, spanning-tree and fuzzy thresholds.",
        lambda: _papers().yolo_fuzzy(bundled("yolo")),
    ),
    "unet": _ashraf("unet", "UNet"),
    "resunet": _ashraf("resunet", "ResUNet"),
    "resunet++": _ashraf("resunet++", "ResUNet++"),
    "kmeans-svm": MethodEntry(
        "Rajesh Kumar and Vignesh Babu: a median filter, k-means, texture features and an SVM.",
        lambda: _papers().kmeans_svm(bundled("svm")),
    ),
}
