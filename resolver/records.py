"""The source-neutral records that importers produce and a gazetteer stores."""

from typing import NamedTuple

COUNTRY = "country"
REGION = "region"
COUNTY = "county"
LOCALITY = "locality"
POSTALCODE = "postalcode"

GEONAMES = "geonames"


class Name(NamedTuple):
    """Another name of a place. A preferred name is its usual one in some language; the rest are variants."""

    text: str
    language: str | None = None
    preferred: bool = False


class Place(NamedTuple):
    """A country, region, county or town. A town known only from postcode rows has a negative id."""

    id: int
    placetype: str
    name: str
    country: str
    lat: float
    lon: float
    population: int = 0
    region_id: int | None = None
    county_id: int | None = None
    radius_km: int | None = None
    source: str = GEONAMES
    names: tuple[Name, ...] = ()
    codes: tuple[str, ...] = ()

    @property
    def is_postal_town(self) -> bool:
        return self.id < 0


class Postcode(NamedTuple):
    """One place that a postcode serves; a code often has several. `town_id` is the place's town."""

    country: str
    code: str
    place_name: str
    lat: float
    lon: float
    region_id: int | None = None
    county_id: int | None = None
    town_id: int | None = None
    source: str = GEONAMES
