import openpyxl
import pytest

from service.errors import InvalidRequest
from service.files.columns import choose_columns, describe
from tests.service.files.conftest import cells_of, records_of

NUMBERED = "1,100 State St,Montpelier,VT\n2,12 Elm St,Dayton,OH\n"
BY_NUMBER = {"text": ["2", "3", "4"]}


@pytest.mark.parametrize("name", ["in.csv", "in"])
@pytest.mark.parametrize(
    "title", ["Customers, January 2027", "Customers, 4 January, 2027", "Customers,January", "Shops, by address"]
)
@pytest.mark.parametrize(
    "clean",
    [
        "name,address\nAnn,100 State St Montpelier VT\n",
        "id,address,city\n1,100 State St,Montpelier\n",
        "name;address\nAnn;100 State St, Montpelier VT\n",
    ],
)
def test_a_title_with_commas_changes_nothing(run, name, title, clean):
    expected = run(clean, operation="parse").read_text()
    assert run(f"{title}\n{clean}", name, operation="parse").read_text() == f"{title}\n{expected}"


def test_a_cell_that_says_town_is_no_header(run):
    [record] = records_of(run("kind,where\nTown,Lyon\n", columns={"text": ["2"]}))
    assert (record["kind"], record["locality"]) == ("Town", "Lyon")


@pytest.mark.parametrize(
    ("text", "columns", "towns"),
    [
        ('"100 State St, Montpelier VT"\n"10 Downing Street, London"\n', {}, ["Montpelier", "London"]),
        (NUMBERED, BY_NUMBER, ["Montpelier", "Dayton"]),
        (NUMBERED.replace("1,", "Home address,", 1), BY_NUMBER, ["Montpelier", "Dayton"]),
        (NUMBERED.replace(",", ";").replace("\n", ";No\n"), BY_NUMBER, ["Montpelier", "Dayton"]),
        ("Paris,France\nLyon,France\n", {"text": ["1", "2"]}, ["Paris", "Lyon"]),
    ],
)
def test_a_first_row_of_data_is_never_lost(run, text, columns, towns):
    with pytest.raises(InvalidRequest, match=r"Row 1 .* --no-header"):
        run(text, columns=columns)
    records = records_of(run(text, columns=columns, has_header=False), ";" if ";" in text else ",")
    assert [record["locality"] for record in records] == towns


def test_a_doubtful_header_is_named_or_can_be_vouched_for(run, capsys):
    run("where\nLyon\n")
    assert "Taking row 1 as the header" in capsys.readouterr().err
    header, row = cells_of(run(",2027\nLyon,5\n", columns={"text": ["1"]}, has_header=True))
    assert (header[:3], row[header.index("locality")]) == (["", "2027", "lat"], "Lyon")


def sheet_after(run, tmp_path, rows, merge=None, **settings):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if merge:
        book.active.merge_cells(merge)
    book.save(tmp_path / "in.xlsx")
    return openpyxl.load_workbook(run(name="in.xlsx", to="out.xlsx", **settings)).active


def test_a_sheet_with_no_header_keeps_its_rows_in_place(run, tmp_path):
    rows = [[1, "Lyon France"], [2, "Dresden"]]
    sheet = sheet_after(run, tmp_path, rows, columns={"text": ["2"]}, has_header=False)
    assert [(row[0], round(row[2])) for row in sheet.values] == [(1, 46), (2, 51)]


@pytest.mark.parametrize(("merge", "first"), [("B4:E4", "F"), ("B2:D2", "E"), ("A1:K1", "C"), ("C1:D2", "E")])
def test_no_merged_cell_hides_a_result(run, tmp_path, merge, first):
    sheet = sheet_after(run, tmp_path, [["Shops"], ["id", "Address"], [1, "Dresden"], [2, "Lyon"]], merge)
    _, name, dresden, lyon = (cell.value for cell in sheet[first])
    assert (name, round(dresden), round(lyon), str(sheet.merged_cells)) == ("lat", 51, 46, merge)


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("Address,City,State/Province,Zip/Postal Code,Country/Region", "text locality region postcode country_name"),
        ("Street Address,City,ST,Zip Code", "text locality region postcode"),
        ("address,city,state_code,postal,country", "text locality region postcode country_name"),
        ("adresse,Complément d'adresse,cp,ville", "text text postcode locality"),
        ("Address Line 1,Address Line 2,Town,County,Postcode", "text text locality region postcode"),
        ("Address,County,State", "text - region"),
        ("Address,ST,Cap", "text - -"),
        ("Name,Billing Street,Billing City,Billing Zip/Postal Code", "- street locality postcode"),
        ("MailingStreet,MailingCity,MailingStateCode,Email", "street locality region -"),
        ("Home Street,Home Street 2,Home Country/Region,E-mail Address,Location", "street text country_name - -"),
        ("Default Address Address1,Default Address City,Default Address Phone", "text locality -"),
        ("address1_line1,address1_city,address1_stateorprovince", "text locality region"),
        ("Site Street,Site Town,Birth City", "street locality -"),
        ("Straße privat,PLZ privat,Ort privat", "street postcode locality"),
        ("Straße/Nr.,PLZ/Ort", "street text"),
        ("Adresse de livraison,Ville de livraison", "text locality"),
        ("Dirección,C.P.,Población,Provincia,País", "text postcode locality region country_name"),
        ("Straatnaam,Huisnr,Postcode,Woonplaats", "street street postcode locality"),
        ("Indirizzo,CAP,Città,Prov,Nazione", "text postcode locality region country_name"),
    ],
)
def test_usual_exports_are_read(header, parts):
    names = header.split(",")
    layout = choose_columns(names, {})
    found = {index: part for part, positions in layout.items() for index in positions}
    assert " ".join(found.get(index, "-") for index in range(len(names))) == parts, describe(layout, names)


def test_two_families_are_listed():
    with pytest.raises(InvalidRequest, match=r"'Billing Street'.*'Shipping Street'"):
        choose_columns(["Billing Street", "Billing City", "Shipping Street", "Shipping City"], {})


def test_unused_parts_are_named(run, capsys):
    run("Address,Town of residence,PO Box,Email Address,Unit Price,Name\nLyon,,,,,\n", operation="parse")
    assert "Not using 'Town of residence', 'PO Box'. " in capsys.readouterr().err
