"""Three papers' outlines, each paired with its models and its diagnosis."""

from functools import partial

from lesionkit.analysis.method import Classifier, Method
from lesionkit.diagnose.svm import svm_diagnosis
from lesionkit.diagnose.yolo import yolo_diagnosis
from lesionkit.methods.kmeans import kmeans_outline
from lesionkit.methods.yolo_fuzzy import fuzzy_outline
from lesionkit.methods.yolo_grabcut import grabcut_outline
from lesionkit.models.model import Model

_SWITCHES = ("hair_removal",)


def yolo_grabcut(detector: Model) -> Method:
    """Ünver and Ayan 2019. The diagnosis is the default method's."""
    return Method("yolo-grabcut", partial(grabcut_outline, detector=detector), None, (detector,), _SWITCHES)


def yolo_fuzzy(detector: Model, passes: int = 2) -> Method:
    """Banerjee et al. 2020, with both of its passes or only the first."""
    classifier = Classifier(lambda photo, outline: yolo_diagnosis(photo, outline.box, detector), detector)
    outline = partial(fuzzy_outline, detector=detector, passes=passes)
    return Method("yolo-fuzzy", outline, classifier, (detector,), _SWITCHES)


def kmeans_svm(svm: Model) -> Method:
    """Rajesh Kumar and Vignesh Babu."""
    classifier = Classifier(lambda photo, outline: svm_diagnosis(photo, outline, svm), svm)
    return Method("kmeans-svm", kmeans_outline, classifier, switches=_SWITCHES)
