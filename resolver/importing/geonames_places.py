"""Countries, regions, counties and towns from GeoNames' dump files."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from resolver.geometry import Point, km_between, median_point, radius_km
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Name, Place
from resolver.sources import geonames

# Airport and city codes ("NYC") stand among a town's names.
_CODE = re.compile("[A-Z]{3}")
_MOST_TOWNS_MEASURED = 100_000
_TOWN_FIELDS = ("lat", "lon", "population", "region_id")


def import_places(folder: Path) -> Iterator[Place]:
    """The towns, then the areas. These have no point in GeoNames and take one from their towns, if they have any."""
    areas = {area.path: area for area in geonames.read_areas(folder)}
    countries = list(geonames.read_countries(folder))
    # Each town's _TOWN_FIELDS: all that has to stay in memory.
    towns_in: dict[str, array[float]] = defaultdict(lambda: array("d"))
    seen: set[int] = set()
    for row in geonames.read_towns(folder):
        if row.id in seen:
            continue
        seen.add(row.id)
        region_path = f"{row.country}.{row.admin1}"
        county_path = f"{region_path}.{row.admin2}"
        region_id, county_id = (areas[path].id if path in areas else None for path in (region_path, county_path))
        codes = tuple(filter(_CODE.fullmatch, row.other_names))
        names = tuple(Name(name) for name in row.other_names if _is_name(name) and name not in (row.name, *codes))
        town = Place(row.id, LOCALITY, row.name, row.country, row.lat, row.lon, row.population, region_id, county_id)
        yield town._replace(names=names, codes=codes)
        for path in (row.country, region_path, county_path):
            towns_in[path].extend((row.lat, row.lon, row.population, region_id or 0))

    places = []
    for country in countries:
        if inside := towns_in.get(country.code):
            place = _area_of(inside, country.id, COUNTRY, country.name, country.code)
            places.append(place._replace(population=country.population, codes=(country.code, country.alpha3)))
    for path, area in areas.items():
        if inside := towns_in.get(path):
            country_code, *divisions = path.split(".")
            places.append(_area_of(inside, area.id, REGION if len(divisions) == 1 else COUNTY, area.name, country_code))
    # A few ids serve as a town and as an area. The town stays.
    yield from {place.id: place for place in places if place.id not in seen}.values()


def _is_name(name: str) -> bool:
    """GeoNames writes its machine transliterations ("lndn") in lower-case ASCII. Nobody types those."""
    return not (name.isascii() and name.islower())


def _area_of(towns: "array[float]", area_id: int, placetype: str, name: str, country: str) -> Place:
    """An area at its most central town, which is on land and inside it."""
    lats, lons, populations, region_ids = np.frombuffer(towns).reshape(-1, len(_TOWN_FIELDS)).T
    step = math.ceil(len(lats) / _MOST_TOWNS_MEASURED)
    points = list(map(Point, lats[::step].tolist(), lons[::step].tolist()))
    middle = median_point(points)
    centre = min(points, key=lambda point: km_between(middle, point))
    region_id = int(region_ids[points.index(centre) * step]) if placetype == COUNTY else None
    radius = math.ceil(radius_km(centre, points))
    return Place(
        area_id, placetype, name, country, *centre, int(populations.sum()), region_id or None, radius_km=radius
    )
