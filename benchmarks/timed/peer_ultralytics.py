"""A folder of photos to full-size masks with Ultralytics' smallest segmentation model, untrained, at 256."""

import sys
from pathlib import Path

import cv2
import numpy as np
from ultralytics import YOLO

model = YOLO("yolo26n-seg.yaml")
for result in model.predict(sys.argv[1], imgsz=256, conf=1e-9, max_det=1, stream=True, verbose=False):
    mask = np.zeros(result.orig_shape, np.uint8)
    for polygon in filter(len, result.masks.xy if result.masks else ()):
        cv2.fillPoly(mask, [polygon.astype(np.int32)], 255)
    cv2.imwrite(str(Path(sys.argv[2], f"{Path(result.path).stem}.png")), mask)
