"""Countries, regions, counties and towns from GeoNames' dump files."""

import math
import re
from collections import defaultdict
from pathlib import Path

from resolver.geometry import km_between, median_point, radius_km
from resolver.records import COUNTRY, COUNTY, LOCALITY, REGION, Name, Place
from resolver.sources import geonames

# Airport and city codes ("NYC") stand among a town's names.
_CODE = re.compile("[A-Z]{3}")


def import_places(folder: Path) -> list[Place]:
    """GeoNames gives areas no point, so they take one from their towns; an area without towns is left out."""
    areas = {area.path: area for area in geonames.read_areas(folder)}
    towns: list[Place] = []
    towns_in: dict[str, list[Place]] = defaultdict(list)
    for row in {row.id: row for row in geonames.read_towns(folder)}.values():
        region_path = f"{row.country}.{row.admin1}"
        county_path = f"{region_path}.{row.admin2}"
        region_id, county_id = (areas[path].id if path in areas else None for path in (region_path, county_path))
        codes = tuple(filter(_CODE.fullmatch, row.other_names))
        names = tuple(Name(name) for name in row.other_names if _is_name(name) and name not in (row.name, *codes))
        town = Place(row.id, LOCALITY, row.name, row.country, row.lat, row.lon, row.population, region_id, county_id)
        towns.append(town._replace(names=names, codes=codes))
        for path in (row.country, region_path, county_path):
            towns_in[path].append(town)

    places = []
    for country in geonames.read_countries(folder):
        if inside := towns_in.get(country.code):
            place = _area_of(inside, country.id, COUNTRY, country.name)
            places.append(place._replace(population=country.population, codes=(country.code, country.alpha3)))
    for path, area in areas.items():
        if inside := towns_in.get(path):
            places.append(_area_of(inside, area.id, REGION if path.count(".") == 1 else COUNTY, area.name))
    # A few ids serve as a town and as an area: the later one, the town, stays.
    return list({place.id: place for place in places + towns}.values())


def _is_name(name: str) -> bool:
    """GeoNames writes its machine transliterations ("lndn") in lower-case ASCII. Nobody types those."""
    return not (name.isascii() and name.islower())


def _area_of(towns: list[Place], area_id: int, placetype: str, name: str) -> Place:
    """An area at its most central town, which is on land and inside it."""
    middle = median_point(towns)
    centre = min(towns, key=lambda town: km_between(middle, town))
    return Place(
        area_id,
        placetype,
        name,
        centre.country,
        centre.lat,
        centre.lon,
        population=sum(town.population for town in towns),
        region_id=centre.region_id if placetype == COUNTY else None,
        radius_km=math.ceil(radius_km(centre, towns)),
    )
