"""Finds the stored boxes that meet a given one.

An R-tree of millions of boxes would take too long to load. So the file keeps them in blocks of neighbours, the R-tree
holds only the blocks, and a search sifts the few blocks that it meets.
"""

import math
import sqlite3
from threading import Lock
from typing import Any

import numpy as np
from rtree.index import Index
from sqlalchemy import Select, bindparam, select

from resolver.geometry import Box, Located, boxes_around
from resolver.records import LOCALITY
from resolver.store.gazetteer import Gazetteer
from resolver.store.schema import box_blocks, constant, insert_sql, outlines, ranked_as, spr, to_sql

TOWNS, OUTLINES, STREETS, ZONES = "towns", "outlines", "streets", "zones"

_MEMBER = np.dtype([("id", "<i8"), ("west", "<f4"), ("south", "<f4"), ("east", "<f4"), ("north", "<f4")])
_BLOCK_MEMBERS = 512
# More than single precision can lose.
_MARGIN_DEGREES = 2e-5
_POINT = spr.c.longitude, spr.c.latitude
TOWN_BOXES = select(spr.c.id, *_POINT, *_POINT).where(ranked_as == constant(LOCALITY))
_OUTLINE_BOXES = select(*outlines.c["id", "west", "south", "east", "north"])
_ADD_BLOCK = insert_sql(box_blocks, "kind west south east north members")
_BLOCKS = to_sql(
    select(*box_blocks.c["id", "west", "south", "east", "north"]).where(box_blocks.c.kind == bindparam("kind"))
)
_MEMBERS = to_sql(select(box_blocks.c.members).where(box_blocks.c.id == bindparam("id")))


class BoxIndex:
    """The boxes of one kind. A town's box is its point. Threads may share it."""

    def __init__(self, gazetteer: Gazetteer, kind: str) -> None:
        self._gazetteer = gazetteer
        self._lock = Lock()
        blocks = [(block_id, box, None) for block_id, *box in gazetteer.rows(_BLOCKS, kind=kind)]
        self._blocks = Index(iter(blocks)) if blocks else Index()

    def around(self, point: Located, km: float) -> np.ndarray:
        """Those that may lie within a circle."""
        return np.concatenate([self.meeting(box) for box in boxes_around(point, km)])

    def meeting(self, box: Box) -> np.ndarray:
        """An array with the fields id, west, south, east and north."""
        west, south = box.west - _MARGIN_DEGREES, box.south - _MARGIN_DEGREES
        east, north = box.east + _MARGIN_DEGREES, box.north + _MARGIN_DEGREES
        with self._lock:
            block_ids = list(self._blocks.intersection((west, south, east, north)))
        blocks = [self._gazetteer.rows(_MEMBERS, id=block_id)[0][0] for block_id in block_ids]
        near = np.frombuffer(b"".join(blocks), _MEMBER)
        return near[
            (near["west"] <= east) & (near["east"] >= west) & (near["south"] <= north) & (near["north"] >= south)
        ]


def index_boxes(database: sqlite3.Connection) -> None:
    """Those of the towns and polygons."""
    add_boxes(database, TOWNS, TOWN_BOXES)
    add_boxes(database, OUTLINES, _OUTLINE_BOXES)


def add_boxes(database: sqlite3.Connection, kind: str, ids_and_boxes: Select[Any]) -> None:
    """Adds to `box_blocks`: strips from west to east, each cut from south to north."""
    members = np.fromiter(database.execute(to_sql(ids_and_boxes)), _MEMBER)
    strip_size = _BLOCK_MEMBERS * max(1, math.isqrt(len(members) // _BLOCK_MEMBERS))
    for strip in _cut(members, "west", strip_size):
        for block in _cut(strip, "south", _BLOCK_MEMBERS):
            box = block["west"].min(), block["south"].min(), block["east"].max(), block["north"].max()
            database.execute(_ADD_BLOCK, (kind, *map(float, box), block.tobytes()))


def _cut(members: np.ndarray, side: str, size: int) -> list[np.ndarray]:
    ordered = members[np.argsort(members[side], kind="stable")]
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]
