"""A folder of photos to full-size masks with an untrained ResNet-34 U-Net at 256×256."""

import sys
from pathlib import Path

import cv2
import numpy as np
import segmentation_models_pytorch as smp
import torch

torch.manual_seed(0)
model = smp.Unet("resnet34", encoder_weights=None).eval()
for path in Path(sys.argv[1]).iterdir():
    photo = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    small = cv2.resize(photo, (256, 256))
    with torch.inference_mode():
        logits = model(torch.from_numpy(small).permute(2, 0, 1)[None] / 255)[0, 0].numpy()
    # Untrained weights give speckle, which takes longer to write than a lesion's mask. Blur it away.
    mask = (cv2.blur(logits, (51, 51)) > logits.mean()).astype(np.uint8) * 255
    mask = cv2.resize(mask, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    cv2.imwrite(str(Path(sys.argv[2], f"{path.stem}.png")), mask)
