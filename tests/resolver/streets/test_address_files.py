import bz2
import gzip
import json
import lzma
import zipfile
from contextlib import closing

import pyarrow
import pytest
import shapely
from pyarrow import parquet

from resolver.build import build_gazetteer
from resolver.errors import GazetteerError
from resolver.resolve import Resolver
from resolver.sources.addresses import address_tables
from resolver.store.reindexing import reindex
from resolver.store.summary import summarise
from tests.resolver.building.asking import ask, rows
from tests.streets import write_edges

OPENADDRESSES = (
    "LON,LAT,NUMBER,STREET,UNIT,CITY,DISTRICT,REGION,POSTCODE\n-72.57,44.26,12,Main St,,Montpelier,,VT,05602\n"
)
OWN = "House Number,Street,Town,ZIP,Latitude,Longitude\n12,Main St,Montpelier,05602,44.26,-72.57\n"
NAD = "Add_Number,St_PreDir,St_Name,St_PosTyp,Post_City,Zip_Code,Longitude,Latitude\n"
NAD += "12,,Main,St,Montpelier,05602,-72.57,44.26\n"
BAN = "id;numero;rep;nom_voie;code_postal;nom_commune;x;y;lon;lat\n"
BAN += "1;12;;Main St;05602;Montpelier;650852;6862571;-72.57;44.26\n"
PROPERTIES = {"number": "12", "street": "Main St", "city": "Montpelier", "postcode": "05602"}
FEATURE = json.dumps({"properties": PROPERTIES, "geometry": {"type": "Point", "coordinates": [-72.57, 44.26]}})
MAIN_STREET = ("12", "Main St", "Montpelier", "05602", (44.26, -72.57))


def read(path):
    return [
        (table.source, (row.number, row.street, row.city, row.postcode, row.point))
        for table in address_tables(path)
        for row in table.records
    ]


@pytest.mark.parametrize(
    ("source", "name", "content"),
    [
        ("openaddresses", "a.csv", OPENADDRESSES.encode()),
        ("openaddresses", "a.csv.gz", gzip.compress(OPENADDRESSES.encode())),
        ("openaddresses", "A.CSV.BZ2", bz2.compress(OPENADDRESSES.encode())),
        ("openaddresses", "a.geojson.xz", lzma.compress(FEATURE.encode())),
        ("nad", "NAD.txt", NAD.encode()),
        ("ban", "adresses.csv", BAN.encode()),
        ("csv", "own.csv", OWN.encode()),
        (
            "csv",
            "own.tsv",
            OWN.upper().replace(",", "\t").replace("MAIN ST", "Main St").replace("ONTPELIER", "ontpelier").encode(),
        ),
        ("csv", "own.csv", OWN.replace(",", ";").replace(".", ",").encode()),
        ("csv", "own.csv", ("\ufeffOur depots\r\n\r\n" + OWN.replace("\n", "\r\n,,,\r\n")).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_known_by_its_columns(tmp_path, source, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == read(tmp_path) == [(source, MAIN_STREET)]


def test_overture(tmp_path):
    row = PROPERTIES | {"geometry": shapely.Point(-72.57, 44.26).wkb, "country": "US"}
    row["address_levels"] = [{"value": "VT"}, {"value": row.pop("city")}]
    parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "part-0.zstd.parquet")
    assert read(tmp_path) == [("overture", MAIN_STREET)]


def test_a_zip_gives_its_address_tables_and_nothing_else(tmp_path):
    write_edges(tmp_path / "edges")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("us/vt/montpelier.csv", OPENADDRESSES)
        archive.writestr("us/vt/parcels.geojson", '{"properties": {"pid": "1"}}')
        archive.writestr("README.txt", "Data collected by many. © Université".encode("latin-1"))
        archive.writestr("summary/us.csv", "count,lon,lat\n1,2,3\n")
        for part in "shp", "dbf":
            archive.write(tmp_path / f"edges.{part}", f"edges.{part}")
    assert [source for source, _ in read(tmp_path / "all.zip")] == ["tiger", "tiger", "openaddresses"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "no addresses that Waypost can read"),
        ("a.csv", b"name,lat,lon\nx,1,2\n", "columns number, street, lat, lon"),
        ("a.csv", b"number,street\n1,Main St\n", "1 × address with no valid latitude and longitude"),
        ("a.csv", OWN.replace("Main", "Mäin").encode("latin-1"), "not UTF-8"),
        ("a.csv.gz", gzip.compress(OWN.encode() * 99)[:-20], "Cannot read"),
        (
            "a.csv",
            (OWN + '1,"Elm St,Barre,,44,-72\n2,Elm St,Barre,,44,-72\n').encode(),
            "quote in line 3 is not closed",
        ),
        ("a.csv", b"number,street,city,lat,lon\n1,Rue X,Lyon,4.83,45.76\n", "seem to be swapped"),
        ("a.csv", b"number,street,country,lat,lon\n1,Rue X,France,4.83,45.76\n", "far from any town of its country"),
        ("a.zip", b"PK", "Cannot read"),
        ("a.parquet", b"PAR1", "Cannot read"),
        ("a.shp", b"x", "Cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_earlier_gazetteer_stays(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    (out := tmp_path / "out.sqlite").write_text("earlier")
    with pytest.raises(GazetteerError, match=cause) as raised:
        build_gazetteer(out, embedded=False, addresses=[tmp_path / name])
    assert name in str(raised.value) and out.read_text() == "earlier"


@pytest.fixture
def small(tmp_path):
    """Built without the embedded places, of which it takes only the town and its areas."""
    more = [
        "12,MAIN STREET,Montpelier,5602,44.26001,-72.57",
        "14,Main St,Montpelier,5602,44.26,-72.5698",
        "16,,Montpelier,05602,44.26,-72.57",
        "18,Main St,Montpelier,05602,,",
        "20,Main St,Montpelier,05602,0,0",
        "22,Main St,,,-40,-140",
        "24,Main St,Montpelier,05602,44.26,-72.57,extra",
    ]
    (tmp_path / "own.csv").write_text(OWN + "\n".join(more))
    build_gazetteer(tmp_path / "out.sqlite", embedded=False, addresses=[tmp_path / "own.csv"])
    return tmp_path / "out.sqlite"


def test_duplicates_merge_and_unusable_rows_are_counted(small):
    assert dict(rows(small, "SELECT * FROM skipped")) == {
        "duplicate address": 1,
        "address with no street": 1,
        "address with no valid latitude and longitude": 2,
        "address far from any town of its country": 1,
        "address row that cannot be read": 1,
    }
    assert "2  addresses (csv)" in summarise(small) and "Format version 2" in summarise(small)


def test_a_gazetteer_of_addresses_alone_knows_other_regions(small):
    with closing(Resolver(small)) as resolver:
        found = ask(resolver, house_number="14", street="Main St", locality="Montpelier", region="Ohio")
    assert found[0].name == "Ohio"


def test_a_row_is_found_under_its_post_town_and_its_municipality(tmp_path):
    header = "Add_Number,St_Name,St_PosTyp,Inc_Muni,Post_City,Longitude,Latitude"
    (tmp_path / "nad.txt").write_text(f"{header}\n6000,Colfax,Ave,City of Lakewood,Denver,-105.06,39.74")
    build_gazetteer(tmp_path / "out.sqlite", embedded=False, addresses=[tmp_path / "nad.txt"])
    with closing(Resolver(tmp_path / "out.sqlite")) as resolver:
        for town in "Denver", "Lakewood":
            assert ask(resolver, house_number="6000", street="Colfax Ave", locality=town)[0].layer == "address"


def test_addresses_outlast_reindexing_and_get_their_zeros_back(small):
    reindex(small)
    with closing(Resolver(small)) as resolver:
        [best] = ask(resolver, house_number="14", street="Main St", locality="Montpelier", region="VT")
    assert (best.label, best.postcode) == ("14 Main St, Montpelier, Vermont, United States", "05602")
