"""Writes an address file of invented streets in real towns."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from faker import Faker

from resolver.embedded import read_postcodes

_TYPES = {"US": "{} St|{} Ave|N {} Rd|{} Dr|{} Ct", "FR": "Rue {}|Avenue {}|Chemin de {}", "DE": "{}straße|{}weg"}
_LOCALES = {"US": "en_US", "FR": "fr_FR", "DE": "de_DE"}
_NAMES = 3000
_MEAN_HOUSES = 25
_MEAN_STREETS = 40
_ZONE_DEGREES = 0.02
_HOUSE_DEGREES = 0.0001


def write_addresses(path: Path, rows: int, queries: int, seed: int) -> list[str]:
    """Returns about `queries` of the addresses, as texts."""
    chance, asked = random.Random(seed), []
    Faker.seed(seed)
    with path.open("w", encoding="utf-8") as file:
        file.write("LON,LAT,NUMBER,STREET,UNIT,CITY,DISTRICT,REGION,POSTCODE\n")
        for line, text in islice(_addresses(chance), rows):
            file.write(line)
            if chance.random() < queries / rows:
                asked.append(text)
    return chance.sample(asked, len(asked))


def _addresses(chance: random.Random) -> Iterator[tuple[str, str]]:
    """Each row, with its query."""
    fakers = {country: Faker(locale) for country, locale in _LOCALES.items()}
    names = {country: [faker.last_name() for _ in range(_NAMES)] for country, faker in fakers.items()}
    places = [
        row for row in read_postcodes() if row.country in _TYPES and row.code.isdigit() and row.place_name.isalpha()
    ]
    chance.shuffle(places)
    for country, code, town, lat, lon, *_ in places:
        count = int(chance.expovariate(1 / _MEAN_STREETS)) + 1
        streets = {
            chance.choice(_TYPES[country].split("|")).format(chance.choice(names[country])) for _ in range(count)
        }
        for street in sorted(streets):
            south, west = chance.gauss(lat, _ZONE_DEGREES), chance.gauss(lon, _ZONE_DEGREES)
            for number in range(1, int(chance.expovariate(1 / _MEAN_HOUSES)) + 2):
                point = f"{west + number * _HOUSE_DEGREES:.7f},{south + number % 2 * _HOUSE_DEGREES:.7f}"
                line = f"{street} {number}" if country == "DE" else f"{number} {street}"
                place = f"{town} {code}" if country == "US" else f"{code} {town}"
                yield f"{point},{number},{street},,{town},,,{code}\n", f"{line}, {place}"
