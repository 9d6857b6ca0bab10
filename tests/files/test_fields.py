import json
from dataclasses import dataclass, fields
from enum import Enum
from typing import Annotated

import numpy as np

from lesionkit.analysis.result import Result
from lesionkit.files.fields import About, columns_of, declared, from_json, to_json, to_row


class Light(Enum):
    COLD = "cold"


@dataclass(frozen=True)
class Lamp:
    light: Annotated[Light | None, About("Its colour.", column="lamp_light")] = None
    glow: Annotated[np.ndarray | None, About("A map.")] = None


@dataclass(frozen=True)
class Room:
    shares: Annotated[dict[str, float], About("By wall.", column="on_{}", parts={"east": "", "west": ""})]
    names: Annotated[tuple[str, ...], About("Who is in.")] = ()
    lamp: Annotated[Lamp | None, About("If it has one.")] = None
    corners: Annotated[tuple[tuple[int, int], ...], About("Its shape.", column=None)] = ()


ROOM = Room({"east": 1.0}, ("a", "b"), Lamp(Light.COLD, np.eye(2, dtype=np.float16)), ((0, 0), (1, 2)))


def test_one_declaration_gives_the_row_and_the_json():
    assert to_row(ROOM) == {"names": "a;b", "lamp_light": "cold", "on_east": 1.0, "on_west": None}
    assert tuple(to_row(Room({}))) == columns_of(Room) == ("names", "lamp_light", "on_east", "on_west")
    assert to_json(ROOM) == {
        "shares": {"east": 1.0},
        "names": ["a", "b"],
        "lamp": {"light": "cold"},
        "corners": [[0, 0], [1, 2]],
    }


def test_what_is_stored_comes_back_with_its_arrays():
    back = from_json(Room, json.loads(json.dumps(to_json(ROOM, arrays=True))))
    assert (back.names, back.corners, back.lamp.light) == (ROOM.names, ROOM.corners, Light.COLD)
    assert back.lamp.glow.dtype == np.float16 and (back.lamp.glow == np.eye(2)).all()


def test_a_field_added_or_dropped_since_does_not_stop_the_reading():
    assert from_json(Room, {"shares": {}, "gone": 1}) == Room({})


def test_every_field_of_a_result_is_declared():
    for record in (Result, *(one.kind for one in declared(Result) if one.is_group)):
        assert [one.name for one in declared(record)] == [
            one.name for one in fields(record) if one.name != "reread"
        ]
