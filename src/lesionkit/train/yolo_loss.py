"""YOLOv3's loss. Boxes are a centre, a width and a height, as shares of the image."""

import torch
from torch import Tensor
from torch.nn import functional

_IGNORED_IOU = 0.7  # Darknet's: a box this good is not punished, though another answers for the lesion
_GIOU_WEIGHT = 5.0


def yolo_loss(
    output: Tensor,
    boxes: Tensor,
    melanoma: Tensor,
    *,
    anchor_iou: float = 1.0,
    giou: bool = False,
    class_weight: float = 1.0,
) -> Tensor:
    """Box error, logistic objectness and independent logistic classes, for each anchor that has a lesion.

    `boxes` is (batch, lesions, 4), padded with zeros, and `melanoma` is 1, 0 or NaN for each image.
    The defaults are YOLOv3's: only the anchor most like a lesion answers for it, by squared error.
    A short training learns more if every anchor above `anchor_iou` answers, by generalised IoU.
    That loss's gradient never fades, and drowns the classes' unless `class_weight` is raised.
    """
    rows, (corner, cell, anchor) = output[..., :-6], output[0, :, -6:].detach().split(2, dim=1)
    lesions = boxes[:, :, None]
    holds_centre = ((lesions[..., :2] / cell).floor() == (corner / cell).round()).all(dim=-1)
    likeness = (
        holds_centre * _iou(functional.pad(lesions[..., 2:], (2, 0)), functional.pad(anchor, (2, 0)))[0]
    )
    answers = (likeness > 0) & ((likeness > anchor_iou) | (likeness == likeness.amax(dim=2, keepdim=True)))
    image, lesion, row = answers.nonzero(as_tuple=True)
    found, truth = rows[image, row], boxes[image, lesion]

    if giou:
        box_loss = _GIOU_WEIGHT * (1 - _iou(found[:, :4], truth)[1]).sum()
    else:
        errors = torch.cat(
            [(found[:, :2] - truth[:, :2]) / cell[row], (found[:, 2:4] / truth[:, 2:]).log()], 1
        )
        box_loss = ((2 - truth[:, 2:].prod(dim=1)) * errors.square().sum(dim=1)).sum() / 2

    present = answers.any(dim=1)
    counted = present | (_iou(rows[:, None, :, :4].detach(), lesions)[0].amax(dim=1) <= _IGNORED_IOU)
    object_loss = _logistic(rows[..., 4][counted], present[counted].float())

    classes = torch.stack([melanoma, 1 - melanoma], dim=1)[image]
    class_loss = _logistic(found[:, 5:][classes.isfinite()], classes[classes.isfinite()])
    return (box_loss + object_loss + class_weight * class_loss) / max(len(found), len(rows))


def _logistic(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="sum")


def _iou(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """The IoU, and the generalised IoU of Rezatofighi et al. 2019."""
    sizes = a[..., 2:] + b[..., 2:]
    hull = torch.maximum(sizes / 2 + (a[..., :2] - b[..., :2]).abs(), torch.maximum(a[..., 2:], b[..., 2:]))
    shared = _area((sizes - hull).clamp(min=0))
    union = _area(a[..., 2:]) + _area(b[..., 2:]) - shared
    return shared / union, shared / union - 1 + union / _area(hull)


def _area(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1]
