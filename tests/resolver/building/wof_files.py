"""Made-up Who's On First records, and writers of each form in which the real ones are published."""

import bz2
import json
import shutil
import sqlite3
from contextlib import closing

BELGIUM, FLANDERS, EAST_FLANDERS, GHENT, LIEGE, CODE_9000 = range(85_000_001, 85_000_007)
IN_EAST_FLANDERS = {"country_id": BELGIUM, "macroregion_id": FLANDERS, "region_id": EAST_FLANDERS}


def square(lat, lon, half):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return {"type": "Polygon", "coordinates": [[[lon + half * x, lat + half * y] for x, y in corners]]}


def record(wof_id, placetype, name, lat, lon, half=None, above=IN_EAST_FLANDERS, country="BE", **more):
    """A point, or with `half` a square around it. Write "wof:population" as `wof__population`."""
    properties = {
        "wof:id": wof_id,
        "wof:placetype": placetype,
        "wof:name": name,
        "wof:country": country,
        "wof:hierarchy": [{**above, f"{placetype}_id": wof_id}],
        "wof:lastmodified": 1_600_000_000,
        "geom:latitude": lat,
        "geom:longitude": lon,
        **{key.replace("__", ":"): value for key, value in more.items()},
    }
    geometry = square(lat, lon, half) if half else {"type": "Point", "coordinates": [lon, lat]}
    return {"type": "Feature", "id": wof_id, "properties": properties, "geometry": geometry}


RECORDS = [
    record(BELGIUM, "country", "Belgium", 50.6, 4.5, 1.6, {}, name__nld_x_preferred=["België"]),
    record(FLANDERS, "macroregion", "Vlaams Gewest", 51.0, 4.0, 0.8, {"country_id": BELGIUM}),
    record(EAST_FLANDERS, "region", "Oost-Vlaanderen", 51.0, 3.7, 0.3, wof__concordances={"iso:code": "BE-VOV"}),
    record(
        GHENT,
        "locality",
        "Gent",
        51.05,
        3.73,
        0.04,
        wof__population=231_000,
        wof__supersedes=[85_000_021],
        wof__concordances={"gn:id": 101},
        name__fra_x_preferred=["Gand"],
        name__eng_x_preferred=["Ghent"],
        name__rus_x_preferred=["Гент"],
        name__spa_x_variant=["Gante"],
    ),
    record(LIEGE, "locality", "Liège", 50.64, 5.57, above={}, name__deu_x_preferred=["Lüttich"]),
    record(85_000_010, "localadmin", "Gent", 51.07, 3.73, 0.1),
    record(85_000_011, "locality", "Gent", 51.051, 3.731),
    record(85_000_012, "neighbourhood", "Patershol", 51.058, 3.722, 0.002, {"locality_id": 85_000_021}),
    record(85_000_013, "locality", "Lotenhulle", 51.05, 3.46),
    record(85_000_020, "locality", "Spookdorp", 51.0, 3.6, edtf__deprecated="2019-01-01"),
    record(85_000_021, "locality", "Oud Gent", 51.05, 3.73, wof__superseded_by=[GHENT]),
    record(85_000_022, "locality", "Verdronken", 51.2, 3.6, mz__is_current=0),
    record(85_000_023, "locality", "Nergens", 0, 0),
    record(85_000_024, "campus", "Vliegveld", 51.0, 3.7),
    record(CODE_9000, "postalcode", "9000", 0, 0),
    record(85_000_031, "postalcode", "9031", 51.06, 3.65, 0.02),
    record(85_000_032, "postalcode", "9099", 0, 0, above={"locality_id": GHENT}),
    record(85_000_033, "postalcode", "1234", 0, 0, above={}),
]
ALTERNATE = {"type": "Feature", "properties": {"wof:id": GHENT}, "geometry": square(10, 10, 1)}

_SPR = "parent_id INTEGER, name TEXT, placetype TEXT, country TEXT, latitude REAL, longitude REAL"
_PELIAS = f"""
    CREATE TABLE spr (id INTEGER PRIMARY KEY, {_SPR}, lastmodified INTEGER);
    CREATE TABLE geojson (id INTEGER, body TEXT, source TEXT, alt_label TEXT, is_alt BOOLEAN, lastmodified INTEGER)
"""
_GO = f"""
    CREATE TABLE spr (id TEXT, {_SPR}, inception TEXT, belongsto TEXT, is_alt TINYINT, lastmodified INTEGER);
    CREATE TABLE geojson (id INTEGER, body TEXT, source TEXT, is_alt BOOLEAN, alt_label TEXT, lastmodified INTEGER)
"""


def write_repository(folder, records=RECORDS):
    data = folder / "data" / "850"
    data.mkdir(parents=True)
    (folder / "README.md").write_text("Not a record.")
    for feature in records:
        (data / f"{feature['id']}.geojson").write_text(json.dumps(feature))
    (data / f"{GHENT}-alt-quattroshapes.geojson").write_text(json.dumps(ALTERNATE))
    return folder


def write_archive(folder, kind, records=RECORDS):
    return folder / shutil.make_archive(str(folder / "repo"), kind, write_repository(folder / "unpacked", records))


def write_database(path, records=RECORDS, go_variant=False):
    """The Go variant also gets its rows in the opposite order."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_GO if go_variant else _PELIAS)
        add_body = "INSERT INTO geojson (id, body, is_alt) VALUES (?, ?, ?)"
        database.execute(add_body, (GHENT, json.dumps(ALTERNATE), True))
        for feature in records[:: -1 if go_variant else 1]:
            database.execute(
                "REPLACE INTO spr (id, name) VALUES (?, ?)", (feature["id"], feature["properties"].get("wof:name"))
            )
            database.execute(add_body, (feature["id"], json.dumps(feature), False))
    return path


def compressed(path):
    packed = path.with_name(f"{path.name}.bz2")
    packed.write_bytes(bz2.compress(path.read_bytes()))
    return packed
