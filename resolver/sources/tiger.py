"""Reads the roads of the US Census Bureau's TIGER edges shapefiles."""

import io
import struct
from collections.abc import Iterator

import shapefile

from resolver.geometry import Point
from resolver.sources.address_layouts import AddressRecord
from resolver.streets.records import LEFT, RIGHT, Edge, NumberRange

_FIELDS = ["MTFCC", "FULLNAME", "LFROMADD", "LTOADD", "RFROMADD", "RTOADD", "ZIPL", "ZIPR"]
_ROAD = "S"
_MOST_DIGITS = 9


def read_edges(shapes: bytes, attributes: bytes) -> Iterator[AddressRecord]:
    """From the .shp and .dbf files. A record's number is the first of its edge. Raises ValueError."""
    try:
        with shapefile.Reader(shp=io.BytesIO(shapes), dbf=io.BytesIO(attributes)) as edges:
            for edge in edges.iterShapeRecords(fields=_FIELDS):
                row, points = edge.record.as_dict(), [Point(lat, lon) for lon, lat, *_ in edge.shape.points]
                if row["MTFCC"].startswith(_ROAD) and points:
                    yield AddressRecord(
                        row["LFROMADD"] or row["RFROMADD"],
                        " ".join(row["FULLNAME"].split()),
                        postcode=row["ZIPL"] or row["ZIPR"],
                        point=points[len(points) // 2],
                        edge=Edge(points, list(_ranges(row))),
                    )
    except (struct.error, shapefile.ShapefileException, KeyError) as error:
        raise ValueError(f"it is not a TIGER edges shapefile ({error})") from error


def _ranges(row: dict[str, str]) -> Iterator[NumberRange]:
    for letter, side in ("L", LEFT), ("R", RIGHT):
        ends = row[f"{letter}FROMADD"], row[f"{letter}TOADD"]
        if all(end.isdecimal() and len(end) <= _MOST_DIGITS for end in ends):
            yield NumberRange(int(ends[0]), int(ends[1]), side, row[f"ZIP{letter}"])
