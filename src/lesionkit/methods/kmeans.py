"""Rajesh Kumar and Vignesh Babu: a median filter and k-means."""

from lesionkit.analysis.method import Found, Target
from lesionkit.clean.median import median_filter
from lesionkit.methods.views import expected_jaccard, hairless, smooth_outline
from lesionkit.photo.photo import Photo
from lesionkit.photo.steps import show
from lesionkit.segment.kmeans import kmeans_lesion
from lesionkit.segment.separation import separation

# Fitted on the ISIC 2017 validation split and held-out training images.
KMEANS_PX = 128
CONFIDENCE = (-1.04, 3.23)


def kmeans_outline(photo: Photo, target: Target, hair_removal: bool = False) -> Found:
    view = hairless(photo, KMEANS_PX, target.region, hair_removal)
    pixels = median_filter(view.pixels)
    show("median-filter", pixels)
    mask, rivals = kmeans_lesion(pixels, target.point and view.to_view(target.point).tolist())
    warnings = ("several_lesions",) if rivals.any() else ()
    confidence = expected_jaccard(separation(pixels, mask), CONFIDENCE)
    return Found(smooth_outline(mask, photo, view.box), confidence, warnings)
