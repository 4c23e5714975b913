import json
from dataclasses import replace

import pytest
import shapefile

from resolver.errors import GazetteerError
from tests.streets import TIGER_FIELDS
from train.adapters.registry import read_source
from train.config import Source
from train.corpus.records import Address, Rejected, split_row
from train.corpus.spellings import find_affixes

OPENADDRESSES = "LON,LAT,NUMBER,STREET,UNIT,CITY,POSTCODE\n-73.2,44.4,12,N Main St,Apt 2,Burlington,05401\n"
MAIN_STREET = Address("US", "12", "N Main St", unit="Apt 2", town="Burlington", postcode="05401")


@pytest.fixture
def read(tmp_path, atlas):
    def read(kind, content, name="source.csv", **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_source(Source(kind=kind, path=name, weight=1, **settings), tmp_path, atlas))

    return read


@pytest.mark.parametrize(
    "saved",
    [
        OPENADDRESSES,
        OPENADDRESSES.replace(",", ";"),
        OPENADDRESSES.replace(",", "\t").replace("NUMBER", " Number "),
        "\ufeffAddresses, January\r\n\r\n" + OPENADDRESSES.replace("\n", "\r\n,,,\r\n"),
    ],
)
def test_openaddresses_as_people_save_it(read, saved):
    assert read("openaddresses", saved, country="US") == [replace(MAIN_STREET, point=(44.4, -73.2))]


def test_openaddresses_as_geojson_lines(read):
    properties = {"number": 12, "street": "N Main St", "unit": "Apt 2", "city": "Burlington", "postcode": "05401"}
    lines = json.dumps({"type": "Feature", "properties": properties}) + "\n{broken\n"
    assert read("openaddresses", lines, "a.geojsonl", country="US") == [MAIN_STREET, Rejected("unreadable row")]


@pytest.mark.parametrize(
    ("content", "cause"), [("a,b\n1,2\n", "no addresses"), (b"NUMBER,STREET\n1,Stra\xdfe", "UTF-8")]
)
def test_a_wrong_file_is_named_with_the_cause(read, content, cause):
    with pytest.raises(GazetteerError, match=rf"source\.csv .*{cause}"):
        read("openaddresses", content, country="DE")


def test_bans_type_word_becomes_the_prefix(read):
    (address,) = read("ban", "numero;rep;nom_voie;code_postal;nom_commune\n4;bis;Rue des Lilas;44000;Nantes\n")
    assert address == Address("FR", "4 bis", "Rue des Lilas", town="Nantes", postcode="44000")
    assert find_affixes(address.street, "fr") == ("Rue", "")


def test_nad_keeps_its_own_affixes_and_units(read):
    header = "Add_Number,St_PreDir,St_Name,St_PosTyp,St_PosDir,Floor,Unit,Inc_Muni,Post_City,State,Zip_Code,Plus_4"
    (address,) = read(
        "nad", f"{header}\n7,West,North Park,Draw,Southeast,Floor 2,Unit B,Essex,Not stated,VT,05452,1234"
    )
    assert (address.street, address.affixes) == ("West North Park Draw Southeast", ("West", "Draw Southeast"))
    assert (address.unit, address.town, address.postcode) == ("Floor 2 Unit B", "Essex", "05452-1234")


def test_tiger_gives_its_named_roads(read, tmp_path):
    with shapefile.Writer(tmp_path / "edges") as edges:
        for field in TIGER_FIELDS:
            edges.field(field, "C")
        for kind, name in (("S1400", "E Grubb St"), ("H3010", "Mill Crk"), ("S1400", "")):
            edges.line([[[0, 0], [1, 1]]])
            edges.record(kind, name, "", "", "101", "199", "", "27944")
    road, unnamed = read("tiger", None, "edges.shp")
    assert (road.number, road.postcode, find_affixes(road.street, "en")) == ("101", "27944", ("E", "St"))
    assert unnamed == Rejected("no street or town")


@pytest.mark.parametrize(
    ("street", "affixes"),
    [("North St", ("", "St")), ("Avenue N", ("", "")), ("W Oak Ave NE", ("W", "Ave NE")), ("The Avenue", ("", ""))],
)
def test_a_name_always_keeps_a_word(street, affixes):
    assert find_affixes(street, "en") == affixes


def test_labelled_rows_take_spans_or_components(read):
    text = "5 Ways Road 5, Dresden"
    spans = [("street", 0, 11), ("house_number", 12, 13), ("locality", 15, 22)]
    rows = [
        {"text": text, "spans": [{"tag": tag, "start": start, "end": end} for tag, start, end in spans]},
        {"text": text, "components": {"house_number": 5, "street": "5 ways road", "Locality": "Dresden", "unit": None}},
    ]
    found = read("labelled", "\n\n".join(map(json.dumps, rows)), "rows.jsonl", country="de")
    assert [(row.spans, row.country) for row in found] == [(spans, "DE")] * 2


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ([], "not a JSON object"),
        ({"components": {}}, "no text"),
        ({"text": "12 Main"}, "neither spans nor components"),
        ({"text": "12 Main", "components": {"road": "Main"}}, "unknown tag road"),
        ({"text": "12 Main", "components": {"house_number": "1"}}, "a component is not in the text as whole words"),
        ({"text": "Main Main", "components": {"street": "Main"}}, "a component is in the text twice: give spans"),
        ({"text": "12 Main", "spans": [{"tag": "street", "start": 1, "end": 7}]}, "a span cuts a word"),
    ],
)
def test_a_bad_labelled_row_is_rejected_with_its_reason(read, row, reason):
    assert read("labelled", json.dumps(row), "rows.jsonl") == [Rejected(reason)]


def test_usaddress_words_join_into_spans(read):
    words = {"USPSBoxType": "PO Box", "USPSBoxID": "5,", "PlaceName": "Reno"}
    string = " ".join(f"<{label}>{word}</{label}>" for label, word in words.items())
    (row,) = read("usaddress", f"<All><AddressString>{string}</AddressString></All>", "rows.xml")
    assert [piece for piece in split_row(row) if piece[0]] == [("po_box", "PO Box 5"), ("locality", "Reno")]
