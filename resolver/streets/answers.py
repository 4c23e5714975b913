"""Describes a spot in the gazetteer's own words."""

from resolver.answers import area_names, rounded_confidence
from resolver.house_numbers import read_number
from resolver.match import Match
from resolver.records import COUNTRY, COUNTY, LOCALITY, NEIGHBOURHOOD, REGION
from resolver.store.street_index import StreetIndex
from resolver.streets.spots import Spot
from resolver.territories import numbers_first

_DEGREE_DECIMALS = 6


def describe_spot(spot: Spot, confidence: float, lang: str | None, index: StreetIndex) -> Match:
    street, town = spot.street, index.town(spot.street.zone)
    names = area_names(town, town, lang, index.gazetteer)
    road = f"{street.name} & {spot.crossing.name}" if spot.crossing else street.name
    name = (f"{spot.number} {road}" if numbers_first(town.country) else f"{road} {spot.number}").strip()
    wider = names.get(NEIGHBOURHOOD), names.get(LOCALITY), names.get(REGION), names.get(COUNTRY)
    return Match(
        lat=round(spot.lat, _DEGREE_DECIMALS),
        lon=round(spot.lon, _DEGREE_DECIMALS),
        id=f"{street.source}:{spot.layer}:{spot_key(spot)}",
        source=street.source,
        name=name,
        label=", ".join([name, *dict.fromkeys(filter(None, wider))]),
        layer=spot.layer,
        match="exact" if spot.is_exact else "fallback",
        confidence=rounded_confidence(confidence),
        uncertainty_m=round(spot.uncertainty_m),
        country_code=town.country,
        country=names.get(COUNTRY),
        region=names.get(REGION),
        county=names.get(COUNTY),
        locality=names.get(LOCALITY),
        postcode=spot.postcode or None,
        street=road,
        house_number=spot.number or None,
    )


def spot_key(spot: Spot) -> str:
    """What it is and roughly where, which no rebuild changes: `elmstreet/12-b@44.29,-72.58`."""
    number = read_number(spot.number).key.replace(" ", "-").replace("/", "_")
    detail = spot.crossing.reading.identity if spot.crossing else number
    return f"{spot.street.reading.identity}{'/' if detail else ''}{detail}@{spot.lat:.2f},{spot.lon:.2f}"
