import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from service.errors import InvalidRequest
from service.files.delimited import DelimitedWriter, Style
from service.files.table import Row, Table
from tests.service.files.conftest import cells_of, records_of

CLEAN = 'id,address,city,postcode\n007,Prager Straße 8,Dresden,01069\n008,"2, rue Mercière",Lyon,69002\n'


def places(records):
    return [(record["lat"], record["lon"], record["label"], record["error"]) for record in records]


def test_a_row_gets_the_apis_answer_behind_its_own_text(run, client):
    out = run('id,address\n"007",  Lyon France \n')
    [found] = client.get("/geocode", params={"q": "Lyon France", "limit": 1}).json()["features"]
    [record] = records_of(out)
    assert [float(record["lon"]), float(record["lat"])] == found["geometry"]["coordinates"]
    for name in ("label", "layer", "match", "confidence", "uncertainty_m"):
        assert record[name] == str(found["properties"][name])
    assert (record["locality"], record["country"]) == ("Lyon", "France")
    assert out.read_text().splitlines()[1].startswith('"007",  Lyon France ,45.')


@pytest.mark.parametrize(
    ("text", "separator", "titles"),
    [
        (CLEAN.replace(",", ";").replace('"2;', '"2,'), ";", 0),
        (CLEAN.replace(",", "\t").replace('"2\t', '"2,'), "\t", 0),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), ",", 0),
        (CLEAN.replace("\n", "\r"), ",", 0),
        (CLEAN.replace("2, rue", "2\nrue"), ",", 0),
        (CLEAN.replace("\n008", "\n\n,,,\n008") + "\n", ",", 0),
        ("Customers, by address\n\n" + CLEAN, ",", 2),
        ("Address,,,\nCountry:,all,,\n" + CLEAN, ",", 2),
        (CLEAN.replace("address,city,postcode", "ADDRESS,City ,Post Code"), ",", 0),
        (CLEAN.rstrip(), ",", 0),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(run, text, separator, titles):
    expected = places(records_of(run(CLEAN)))
    out = run(text)
    assert places(records_of(out, separator, titles)) == expected
    assert out.read_bytes().decode().startswith(text[:20])


@pytest.mark.parametrize("operation", ["parse", "geocode"])
def test_normalizing_gives_duplicates_one_key(run, operation):
    lines = "12 North Main Street, Dayton OH 45402\n12 n main st, dayton, ohio 45402\n14 N Main St, Dayton OH 45402\n"
    one, same, other = records_of(run(lines, "in.txt", operation=operation, options={"normalize": True}))
    assert one["match_key"] == same["match_key"] != other["match_key"]
    assert one["formatted"].startswith("12 N")


def test_gzip_goes_in_and_out(run):
    plain = run(CLEAN).read_bytes()
    assert gzip.decompress(run(gzip.compress(CLEAN.encode()), "in.csv.gz", "out.csv.gz").read_bytes()) == plain


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(run, encoding):
    with pytest.raises(InvalidRequest, match="--encoding"):
        run(CLEAN.encode(encoding))
    assert records_of(run(CLEAN.encode(encoding), encoding=encoding)) == records_of(run(CLEAN))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.lists(st.text('ab0 ,;"\t\r\n=é', max_size=6), min_size=3, max_size=3), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t"),
    to=st.sampled_from(["out.csv", "out.tsv"]),
)
def test_any_cells_come_back_unchanged_and_in_order(run, rows, separator, to):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["id", "address", "id"], *rows])
    written = cells_of(run(text.getvalue(), to=to, operation="parse"), "\t" if to == "out.tsv" else separator)
    assert [row[:3] for row in written] == [["id", "address", "id"], *rows]
    assert len(set(map(len, written))) == 1
    assert not any(cell.startswith(("=", "\t", "\r")) for row in written for cell in row[3:])


def test_a_failed_row_keeps_its_place_and_says_why(run):
    out = run(f"id,address\n1,NULL\n2,{'x' * 1001}\n3,zzqqxx\n4\n5,Lyon,France\n6,Lyon,\n")
    records = records_of(out)
    assert [record["id"] for record in records] == list("123456")
    causes = ["is empty", "too long", "No place", "is empty", "more cells than the header"]
    assert all(cause in record["error"] for cause, record in zip(causes, records, strict=False))
    assert (records[4][""], records[5]["error"], records[5]["layer"]) == ("France", "", "locality")


def test_our_text_is_no_formula_and_our_numbers_are_numbers():
    out = io.BytesIO()
    writer = DelimitedWriter(out, Table("csv", ["own"], list), list("abcd"), Style(";"))
    writer.write([Row(["=1+1"])], [["=cmd", "-x", "a,=b", -70.25]])
    assert out.getvalue().decode().splitlines()[1] == "=1+1;'=cmd;'-x;\"a,=b\";-70.25"


def test_our_columns_never_take_the_users_names_even_on_a_second_run(run):
    first = run("address,LAT\nLyon,mine\n")
    [record] = records_of(run(first.read_bytes(), to="again.csv"))
    assert (record["LAT"], "lon" in record) == ("mine", False)
    assert record["waypost2_lat"] == record["waypost_lat"] != ""
    assert record["waypost_locality"] == record["locality"] == "Lyon"


def test_plain_lines_and_a_lone_column_keep_their_commas_and_gaps(run):
    lines = "12 High Street, Town, Lyon\n\nParis, France\n"
    for content, name in ((lines, "in.txt"), ("address\n" + lines, "in.csv")):
        records = records_of(run(content, name))
        assert [record["address"] for record in records] == lines.splitlines()
        assert records[1]["error"] == "The address is empty."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('id,address\n1,Lyon\n2,"Paris\n3,Nice\n', "Line 3 .* opens a quote"),
        (gzip.compress(CLEAN.encode())[:-12], "Cannot read"),
        (b"\xd0\xcf\x11\xe0", "old xls"),
        (b"PK\x03\x04", "not an xlsx"),
        (b"PAR1", "not a Parquet"),
    ],
)
def test_a_broken_file_is_refused_and_leaves_nothing(run, tmp_path, content, cause):
    with pytest.raises(InvalidRequest, match=cause):
        run(content)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
