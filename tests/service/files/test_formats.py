import datetime as dt
import io
import json
import re
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import Font

from service.errors import InvalidRequest
from service.files.workbook_writing import MAX_ROWS
from tests.service.files.conftest import records_of

TABLE = "id,address\n007,Portland Maine\n008,\n"


def saved(workbook, *replacements):
    """With changes to the XML that openpyxl itself would never write."""
    plain, changed = io.BytesIO(), io.BytesIO()
    workbook.save(plain)
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(changed, "w") as after:
        for name in before.namelist():
            part = before.read(name)
            for pattern, replacement in replacements if "worksheets/" in name else ():
                part = re.sub(pattern, replacement, part)
            after.writestr(name, part)
    return changed.getvalue()


@pytest.fixture
def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Shops")
    for row in (
        ["Our shops"],
        [],
        ["city", "postcode", "opened", "sum"],
        ["Dresden", 1069, dt.date(2024, 1, 2), "=1+1"],
    ):
        sheet.append(row)
    sheet["B4"].number_format = "00000"
    sheet["A3"].font = sheet["F4"].font = Font(bold=True)
    sheet["A6"], sheet["A7"] = '="Ly"&"on"', '="Nice"'
    return book


STORED_VALUES = (
    (rb"<f>1\+1</f><v ?/>", b"<f>1+1</f><v>2</v>"),
    (rb'(<c r="A6")>(<f>.*?</f>)<v ?/>', rb'\1 t="str">\2<v>Lyon</v>'),
)


def test_a_workbook_keeps_its_sheets_styles_formulas_and_their_values(run, workbook, capsys):
    out = run(saved(workbook, *STORED_VALUES), "in.xlsx", "out.xlsx")
    assert "Reading the sheet 'Shops'" in capsys.readouterr().err
    book = openpyxl.load_workbook(out)
    sheet = book["Shops"]
    assert (book["Sheet"]["A1"].value, sheet["A1"].value, sheet["A3"].font.bold) == ("Read me", "Our shops", True)
    assert [cell.value for cell in sheet[4][:4]] == ["Dresden", 1069, dt.datetime(2024, 1, 2), "=1+1"]
    assert sheet["B4"].number_format == "00000"
    header, dresden, gap, lyon, nice = list(sheet.values)[2:]
    assert dresden[header.index("waypost_postcode")] == "01069"
    assert (round(dresden[header.index("lat")]), round(lyon[header.index("lat")]), any(gap)) == (51, 46, False)
    assert "no stored value" in nice[header.index("error")]
    assert openpyxl.load_workbook(out, data_only=True)["Shops"]["D4"].value == 2


def test_a_workbook_as_text_shows_what_its_cells_show(run, workbook):
    record = records_of(run(saved(workbook, *STORED_VALUES), "in.xlsx"), titles=2)[0]
    assert (record["postcode"], record["opened"], record["sum"]) == ("01069", "2024-01-02", "2")
    with pytest.raises(InvalidRequest, match="The sheets are 'Sheet', 'Shops'"):
        run(name="in.xlsx", sheet="Shop")


def test_a_sheet_with_prefixes_and_no_cell_references_gets_its_cells(run):
    book = openpyxl.Workbook()
    for row in (["id", "address"], [1, "Lyon"]):
        book.active.append(row)
    terse = saved(book, (rb' r="\w+"', b""), (rb"<(/?)(?=\w)", rb"<\1x:"), (b"xmlns=", b"xmlns:x="))
    header, row = openpyxl.load_workbook(run(terse, "in.xlsx", "out.xlsx")).active.values
    assert (header[:3], row[:2], round(row[2])) == (("id", "address", "lat"), (1, "Lyon"), 46)


def test_text_in_a_new_workbook_stays_text(run):
    own = ["007", "=1+1", "a\x1b<&\r\n_x0041_"]
    out = run(f'a,b,c,address\n007,=1+1,"{own[2]}",Portland Maine\n', to="out.xlsx")
    cells = openpyxl.load_workbook(out).active[2]
    assert [cell.data_type for cell in cells[:6]] == ["s", "s", "s", "s", "n", "n"]
    assert cells[5].value < 0
    again = records_of(run(out.read_bytes(), "in.xlsx"))[0]
    assert [again[name] for name in "abc"] == own


def test_too_many_rows_for_xlsx_are_refused_before_any_work(run, tmp_path):
    pq.write_table(pa.table({"address": pa.repeat("Lyon", MAX_ROWS)}), tmp_path / "in.parquet")
    with pytest.raises(InvalidRequest, match="holds 1,048,576 rows, and this needs 1,048,577"):
        run(name="in.parquet", to="out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["in.parquet"]


def test_parquet_columns_keep_their_types_across_row_groups(run, tmp_path):
    table = pa.table(
        {
            "address": pa.array(["Portland Maine", None, "Lyon"]).dictionary_encode(),
            "id": pa.array([2**64 - 1, 1, None], pa.uint64()),
            "when": pa.array([1, 2, 3], pa.timestamp("ns", "UTC")),
            "price": [Decimal("1.10"), None, Decimal("2.00")],
            "nested": [{"tags": [b"\xff"]}, None, {"tags": []}],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet", row_group_size=2)
    written = pq.read_table(run(name="in.parquet", to="out.parquet"))
    assert written["address"].to_pylist() == table["address"].to_pylist()
    assert written.select(range(1, 5)).equals(table.select(range(1, 5)))
    assert written.schema.types[:5] == pq.read_schema(tmp_path / "in.parquet").types
    assert (written["lon"].type, written["uncertainty_m"].type) == (pa.float64(), pa.int64())
    assert written["error"].to_pylist() == [None, "The address is empty.", None]
    record = records_of(run(name="in.parquet"))[0]
    assert (record["id"], record["price"], record["when"][-10:]) == (str(2**64 - 1), "1.10", "000000001Z")


def test_a_new_parquet_file_has_a_type_and_a_name_for_each_column(run):
    lines = '{"address": "Lyon", "n": 1, "mixed": 1}\n{"address": "Nice", "n": 2.5, "mixed": "007", "": true}\n'
    written = pq.read_table(run(lines, "in.jsonl", "out.parquet")).to_pydict()
    assert (written["n"], written["mixed"], written["column_4"]) == ([1, 2.5], ["1", "007"], [None, True])


def test_json_lines_keep_their_own_text(run):
    first = '{"id": 123456789012345678901234567890, "x": 1.10, "deep": {"a": [1]}, "address": "Lyon"}'
    lines = run(f'{first}\n\nnot json\n{{"lat": 1}}\n{{"address": "\\ud800"}}\n', "in.jsonl", "out.jsonl").read_text()
    found, gap, broken, empty, surrogate = lines.splitlines()
    assert (found.startswith(first[:-1] + ',"waypost_lat":45.'), gap) == (True, "")
    assert json.loads(broken)["unread_line"] == "not json"
    assert (json.loads(empty)["lat"], json.loads(empty)["waypost_error"]) == (1, "The address is empty.")
    assert "not a JSON object" in json.loads(surrogate)["waypost_error"]
    assert records_of(run(name="in.jsonl"))[0]["id"] == "123456789012345678901234567890"


def test_one_json_document_is_explained(run):
    with pytest.raises(InvalidRequest, match="one object on each line"):
        run('[\n{"address": "Lyon"}\n]', "in.json")


def test_geojson_has_a_feature_for_every_row(run):
    found, failed = json.loads(run(TABLE, to="out.geojson").read_text())["features"]
    assert found["geometry"] == {"type": "Point", "coordinates": [found["properties"][name] for name in ("lon", "lat")]}
    assert (found["properties"]["id"], failed["properties"]["id"], failed["geometry"]) == ("007", "008", None)


@pytest.mark.parametrize("between", ["tsv", "xlsx", "parquet", "jsonl", "xlsx.gz", "parquet.gz"])
def test_each_format_reads_back_what_it_wrote(run, between):
    first = records_of(run(TABLE))
    run(to=f"between.{between}")
    again = records_of(run(name=f"between.{between}"))
    assert [{name: record[name] for name in first[0]} for record in again] == first
    assert [record["waypost_label"] for record in again] == [record["label"] for record in first]


@pytest.mark.parametrize("between", ["csv", "xlsx", "parquet"])
def test_a_header_alone_comes_back_with_our_columns(run, between):
    run("id,address\n", to=f"between.{between}")
    assert run(name=f"between.{between}").read_text().startswith("id,address,lat,lon,")
