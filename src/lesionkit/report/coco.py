"""Outlines in the COCO format."""

import json
from collections.abc import Iterator

from lesionkit import __version__
from lesionkit.files.atomic import atomic_file
from lesionkit.models.card import Card
from lesionkit.study.folder import ResultsFolder


def write_coco(folder: ResultsFolder, card: Card | None) -> str:
    def images() -> Iterator[dict]:
        for number, stored in enumerate(folder.annotated(), 1):
            width, height = stored.result.size or (0, 0)
            yield {"id": number, "file_name": stored.image, "width": width, "height": height, "license": 1}

    def annotations() -> Iterator[dict]:
        for number, stored in enumerate(folder.annotated(), 1):
            if outline := stored.result.outline:
                box, confidence = outline.box, stored.result.outline_confidence
                yield {
                    **{"id": number, "image_id": number, "category_id": 1, "iscrowd": 0},
                    "segmentation": [outline.points.round(2).ravel().tolist()],
                    "bbox": [round(value, 2) for value in (box.x0, box.y0, box.width, box.height)],
                    "area": round(outline.area_px, 1),
                    **({} if confidence is None else {"score": confidence}),
                }

    path = folder.path / "exports" / "coco.json"
    head = {
        "info": {"description": "Skin lesion outlines", "version": f"lesionkit {__version__}"},
        "licenses": [{"id": 1, "name": "Unknown", "url": ""}],
        "categories": [{"id": 1, "name": "lesion", "supercategory": "skin"}],
    }
    with atomic_file(path) as file:
        file.write(json.dumps(head).removesuffix("}"))
        for name, items in (("images", images()), ("annotations", annotations())):
            file.write(f',\n"{name}": [')
            file.writelines(f"{',' * (index > 0)}\n{json.dumps(item)}" for index, item in enumerate(items))
            file.write("]")
        file.write("}\n")
    return f"Wrote {path}."
