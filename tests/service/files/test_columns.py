import pytest

from service.errors import InvalidRequest
from service.files.columns import choose_columns
from service.files.queries import Questions
from service.files.results import Task
from service.files.table import Row
from tests.service.files.conftest import records_of


def question(cells, choice=None, operation="geocode"):
    return Questions(choose_columns(list(cells), choice or {}), Task(operation, {}))(Row(list(cells.values())))


@pytest.mark.parametrize(
    ("cells", "asked"),
    [
        ({"Email Address": "a@b.c", "Home Address": "1 Elm St"}, {"text": "1 Elm St"}),
        ({"Straße": "Ring", "Nr": "8", "PLZ": "01069"}, {"street": "Ring 8", "postcode": "01069"}),
        ({"Number": "77", "Name": "Ann", "Street": "1 Elm St"}, {"street": "1 Elm St"}),
        ({"NUMBER": "", "STREET": "", "CITY": "Hull", "LINE": "1 Elm St"}, {"street": "1 Elm St", "locality": "Hull"}),
        (
            {"Bill Address": "1 Elm St", "Bill City": "Hull", "Birth City": "Ely"},
            {"street": "1 Elm St", "locality": "Hull"},
        ),
        ({"address": "1 Elm St", "city": "NULL", "zip": 97215.0}, {"text": "1 Elm St, 97215"}),
        ({"address": "1 Elm St, Hull HU1", "city": "Hull", "zip": "HU1"}, {"text": "1 Elm St, Hull HU1"}),
        ({"address": {"line": "1 Elm St", "town": "Hull"}}, {"text": "1 Elm St, Hull"}),
        ({"whatever": "Hull"}, {"text": "Hull"}),
    ],
)
def test_obvious_headers_are_used(cells, asked):
    assert question(cells) == asked


def test_named_columns_are_joined_in_the_order_given():
    cells = {"Town": "Hull", "n": "1", "gap": "NULL", "road": "Elm St"}
    assert question(cells, {"text": ["n", "gap", "4", "TOWN"]}) == {"text": "1 Elm St, Hull"}


@pytest.mark.parametrize(
    ("names", "choice", "cause"),
    [
        (["id", "state", "\x1b[2J"], {}, r"--column NAME. The columns are 'id', 'state', '\\x1b"),
        (["id", "address"], {"text": ["adress"]}, "No column is named 'adress'. The columns are"),
        (["address", "Address"], {}, "column 1.*column 2"),
        (["Billing Address", "Shipping Address"], {}, "unclear"),
    ],
)
def test_no_column_is_guessed_where_it_is_unclear(names, choice, cause):
    with pytest.raises(InvalidRequest, match=cause):
        choose_columns(names, choice)


@pytest.mark.parametrize("part", ["locality", "text"])
def test_a_country_cell_is_never_a_state(run, part):
    out = run("a,b\nOntario,CA\nLondon,CA\n", columns={part: ["a"], "country_name": ["b"]})
    assert all(record["label"].endswith("Canada") for record in records_of(out))


def test_a_parse_gets_its_country_spelt_out():
    asked = question({"city": "London", "country": "CA"}, operation="parse")
    assert asked == {"text": "London, Canada", "country_hint": "CA"}
