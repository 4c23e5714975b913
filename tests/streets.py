"""Invented addresses in real towns. Streets run east, with even numbers on the north side."""

import csv

import shapefile

HEADER = ["LON", "LAT", "NUMBER", "STREET", "UNIT", "CITY", "DISTRICT", "REGION", "POSTCODE"]
STEP, SETBACK = 0.0001, 0.0001
NUMBERS = [*range(1, 14), *range(17, 41)]

# Name, town, postcode, and the point of number 0.
STREETS = {
    "main": ("MAIN ST", "MONTPELIER", "05602", 44.2600, -72.5760),
    "north": ("N ELM ST", "MONTPELIER", "05602", 44.2640, -72.5760),
    "south": ("S ELM ST", "MONTPELIER", "05602", 44.2560, -72.5760),
    "fifth": ("5TH AVE", "MONTPELIER", "05602", 44.2680, -72.5760),
    "saint": ("ST PAUL ST", "MONTPELIER", "05602", 44.2700, -72.5760),
    "barre": ("MAIN ST", "BARRE", "05641", 44.1970, -72.5020),
    "quarry": ("QUARRY RD", "BARRE", "05641", 44.1990, -72.5020),
    "hamlet": ("MILL LN", "QUILLBY", "05699", 44.3300, -72.7000),
    "unplaced": ("ORCHARD WAY", "", "", 44.4760, -73.2120),
    "windsor": ("WYANDOTTE ST", "", "", 42.3150, -83.0350),
    "somerville": ("BIRCH ST", "", "", 42.3876, -71.1010),
    "middlesex": ("OAK ST", "MIDDLESEX", "05602", 44.2930, -72.6790),
    "lettered": ("AVENUE N", "BARRE", "05641", 44.1900, -72.5020),
    "county": ("COUNTY ROAD 12", "BARRE", "05641", 44.1850, -72.5020),
    "parallel": ("BACK ST", "BARRE", "05641", 44.1975, -72.5020),
    "market": ("Am Markt", "Berlin", "10827", 52.4800, 13.3550),
    "rivoli": ("Rue de Rivoli", "Paris 4e Arrondissement", "75004", 48.8556, 2.3580),
    "faubourg": ("Rue du Faubourg Saint-Honoré", "Paris 8e Arrondissement", "75008", 48.8700, 2.3180),
    "haupt": ("Hauptstraße", "Berlin", "10827", 52.4850, 13.3550),
    "other haupt": ("Hauptstraße", "Berlin", "13055", 52.5480, 13.5050),
    "müller": ("Müllerstraße", "Berlin", "13353", 52.5430, 13.3650),
}
# Number, unit and point, on Main St in Montpelier.
EXTRAS = [
    ("20A", "", 44.2603, -72.5740),
    ("21 1/2", "", 44.2597, -72.5739),
    ("50-54", "", 44.2601, -72.5708),
    ("30", "7", 44.2608, -72.5730),
]
TIGER_FIELDS = ("MTFCC", "FULLNAME", "LFROMADD", "LTOADD", "RFROMADD", "RTOADD", "ZIPL", "ZIPR")
EDGES = [
    ([(-76.470, 36.190), (-76.466, 36.190)], "S1400", "E Grubb St", "100", "198", "101", "199", "27944", "27944"),
    ([(-76.470, 36.186), (-76.470, 36.190)], "S1400", "N Church St", "299", "201", "298", "200", "27944", "27944"),
    ([(-76.460, 36.180), (-76.450, 36.180)], "H3010", "Mill Crk", "", "", "", "", "", ""),
]


def point(street, number):
    """Where a number is, or would be."""
    lat, lon = STREETS[street][3:]
    return lat + (-SETBACK if number % 2 else SETBACK), lon + number * STEP


def rows():
    for key, (name, town, postcode, *_) in STREETS.items():
        for number in NUMBERS:
            yield [*point(key, number)[::-1], number, name, "", town, "", "", postcode]
    for number, unit, lat, lon in EXTRAS:
        yield [lon, lat, number, "MAIN ST", unit, "MONTPELIER", "", "", "05602"]
    yield [2.3601, 48.8558, "20 b", "Rue de Rivoli", "", "Paris", "", "", "75004"]
    for number in 1, 15, 35, 55:
        yield [-73.92 + number * STEP, 40.765, f"31-{number:02}", "31ST AVE", "", "ASTORIA", "", "", "11106"]
    yield [174.7662, -36.8450, "2/15", "Queen Street", "", "Auckland", "", "", "1010"]
    # This one runs north from Main St.
    for number in range(1, 9):
        yield [-72.5750, 44.2602 + number * STEP, number, "SCHOOL ST", "", "MONTPELIER", "", "", "05602"]


def write_edges(stem):
    with shapefile.Writer(stem) as edges:
        for field in TIGER_FIELDS:
            edges.field(field, "C")
        for points, *record in EDGES:
            edges.line([points])
            edges.record(*record)
    return stem.with_suffix(".shp")


def write_addresses(folder):
    with (folder / "addresses.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows()])
    return [folder / "addresses.csv", write_edges(folder / "edges")]
