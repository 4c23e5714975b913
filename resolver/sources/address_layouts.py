"""The columns of each kind of address table, and how a row of it becomes a record."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from resolver.geometry import Point, is_on_earth
from resolver.streets.records import Edge

OPENADDRESSES, BAN, NAD, OVERTURE, TIGER, OWN_TABLE = "openaddresses", "ban", "nad", "overture", "tiger", "csv"

_NAD_UNKNOWN = {"not stated", "unincorporated", "unknown"}
# BAN gives this number to a street or hamlet without numbers.
_BAN_NO_NUMBER = "99999"


class AddressRecord(NamedTuple):
    number: str = ""
    street: str = ""
    unit: str = ""
    city: str = ""
    district: str = ""
    region: str = ""
    postcode: str = ""
    venue: str = ""
    line: str = ""
    """The number and street in one text, where the source does not split them."""
    country: str = ""
    point: Point | None = None
    affixes: tuple[str, str] | None = None
    """The words of `street` before and after its name, where the source splits them."""
    edge: Edge | None = None
    other_city: str = ""
    """Where the source gives both the post office's town and the municipality."""


class Layout(NamedTuple):
    """`make` takes the cells of `columns`, each of which is listed as its names with bars between."""

    source: str
    required: tuple[str, ...]
    columns: tuple[str, ...]
    make: Callable[..., AddressRecord]

    def fits(self, names: Sequence[str]) -> bool:
        return all(any(name in names for name in column.split("|")) for column in self.required)

    def reader(self, names: Sequence[str]) -> Callable[[list[str]], AddressRecord | None]:
        """Reads the rows below these column names. A row with more cells than names is None."""
        width = len(names)
        # A missing column reads as the empty cell that is added to each row.
        places = [next((names.index(n) for n in column.split("|") if n in names), width) for column in self.columns]
        pick, make, padding = itemgetter(*places), self.make, [""] * (width + 1)

        def read(cells: list[str]) -> AddressRecord | None:
            if len(cells) > width and "".join(cells[width:]).strip():
                return None
            return make(*[" ".join(cell.split()) for cell in pick(cells + padding[len(cells) :])])

        return read


def column_name(header: str) -> str:
    """Without its case, spaces and marks: "House_Number" is "housenumber"."""
    return "".join(filter(str.isalnum, header.casefold()))


def point_of(lat: str | float, lon: str | float) -> Point | None:
    """A file with semicolons may have decimal commas. 0, 0 stands for no point."""
    try:
        point = Point(float(lat), float(lon))
    except ValueError:
        return point_of(str(lat).replace(",", "."), str(lon).replace(",", ".")) if "," in f"{lat}{lon}" else None
    return point if any(point) and is_on_earth(*point) else None


def _join(*words: str) -> str:
    return " ".join(filter(None, words))


def _plain(*cells: str) -> AddressRecord:
    return AddressRecord._make((*cells[:-2], point_of(*cells[-2:]), None, None, ""))


def _ban(number: str, ending: str, street: str, city: str, postcode: str, lat: str, lon: str) -> AddressRecord:
    number = "" if number == _BAN_NO_NUMBER else f"{number} {ending}" if ending else number
    return AddressRecord(number, street, "", city, "", "", postcode, "", "", "", point_of(lat, lon))


def _nad(*cells: str) -> AddressRecord:
    numbers, street, units, cities = cells[:4], cells[4:12], cells[12:16], cells[16:19]
    county, state, zip_code, plus_four, venue, lat, lon = cells[19:]
    before, direction, *_, kind, last_direction, after = street
    # After a modifier ("Old North Main") a direction is part of the name, and likewise before one.
    city, other_city, *_ = [*(city for city in cities if city and city.lower() not in _NAD_UNKNOWN), "", ""]
    suffix = _join(kind, last_direction)
    return AddressRecord(
        number=numbers[0] or _join(*numbers[1:]),
        street=_join(*street),
        unit=_join(*units),
        city=city,
        other_city=other_city,
        district=county,
        region=state,
        postcode=f"{zip_code}-{plus_four}" if zip_code and plus_four else zip_code,
        venue=venue,
        point=point_of(lat, lon),
        affixes=("" if before else direction, suffix and _join(suffix, after)),
    )


_NAD_COLUMNS = """addnofull addnumpre addnumber addnumsuf stpremod stpredir stpretyp stpresep stname stpostyp stposdir
    stposmod building floor unit room postcity incmuni uninccomm county state zipcode plus4 landmkname latitude
    longitude"""
_NUMBER = "number|housenumber|houseno|streetnumber|streetno|addrhousenumber|hausnummer|numero|numéro|huisnummer|no|nr"
_STREET = "street|streetname|addrstreet|road|strasse|rue|voie|straat"
_COLUMNS = (
    _NUMBER,
    _STREET,
    "unit|addrunit|apartment",
    "city|town|locality|addrcity|municipality|ort|ville|commune",
    "district|county",
    "region|state|province",
    "postcode|postalcode|zip|zipcode|addrpostcode|plz|codepostal",
    "venue",
    "line",
    "countrycode|country",
    "lat|latitude|y",
    "lon|lng|long|longitude|x",
)
_BAN_COLUMNS = "numero", "rep", "nomvoie", "nomcommune", "codepostal", "lat", "lon"
OPENADDRESSES_LAYOUT = Layout(OPENADDRESSES, ("number", "street", "unit", "district", "region"), _COLUMNS, _plain)
# The first that fits is the table's.
LAYOUTS = (
    Layout(BAN, ("numero", "nomvoie", "nomcommune"), _BAN_COLUMNS, _ban),
    Layout(NAD, ("addnumber", "stname", "stpostyp"), tuple(_NAD_COLUMNS.split()), _nad),
    OPENADDRESSES_LAYOUT,
    Layout(OWN_TABLE, (_NUMBER, _STREET), _COLUMNS, _plain),
)
