"""The source-neutral records that importers produce and a gazetteer stores."""

from typing import NamedTuple

COUNTRY = "country"
REGION = "region"
COUNTY = "county"
LOCALITY = "locality"
NEIGHBOURHOOD = "neighbourhood"
POSTALCODE = "postalcode"
STREET = "street"
INTERSECTION = "intersection"
INTERPOLATION = "interpolation"
ADDRESS = "address"
LAYERS = ADDRESS, INTERPOLATION, INTERSECTION, STREET, POSTALCODE, NEIGHBOURHOOD, LOCALITY, COUNTY, REGION, COUNTRY

GEONAMES = "geonames"
WHOSONFIRST = "whosonfirst"

# The Who's On First placetypes that are kept, and the one of our four that each is ranked as.
RANKED_AS = {
    COUNTRY: COUNTRY,
    "dependency": COUNTRY,
    "macroregion": REGION,
    REGION: REGION,
    COUNTY: COUNTY,
    "localadmin": LOCALITY,
    LOCALITY: LOCALITY,
    "borough": LOCALITY,
    "macrohood": LOCALITY,
    NEIGHBOURHOOD: LOCALITY,
}


class Name(NamedTuple):
    """Another name of a place. A preferred name is its usual one in some language; the rest are variants."""

    text: str
    language: str | None = None
    preferred: bool = False


class Place(NamedTuple):
    """A country, region, county or town. A town known only from postcode rows has a negative id.

    A neighbourhood is a town with the `town_id` of the town around it. A region's `region_id` is its macroregion.
    """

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
    town_id: int | None = None
    names: tuple[Name, ...] = ()
    codes: tuple[str, ...] = ()

    @property
    def is_postal_town(self) -> bool:
        return self.id < 0

    @property
    def layer(self) -> str:
        return NEIGHBOURHOOD if self.town_id else self.placetype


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
    source_id: int | None = None


class Source(NamedTuple):
    """Where some of a gazetteer's data came from, and on what terms."""

    name: str
    licence: str
