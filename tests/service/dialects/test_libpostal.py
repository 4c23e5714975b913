import pytest

PORTLAND = "6220 SE Salmon St Apt 4B, Portland OR 97215"


def pairs(response):
    return [(part["label"], part["value"]) for part in response.raise_for_status().json()]


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (
            PORTLAND,
            "house_number=6220|road=se salmon st|unit=apt 4b|city=portland|state=or|postcode=97215",
        ),
        (
            "12 rue de la Paix, 75002 Paris Cedex 02",
            "house_number=12|road=rue de la paix|postcode=75002|city=paris cedex 02",
        ),
        ("Main St & Oak Ave, Austin TX", "road=main st|road=oak ave|city=austin|state=tx"),
        ("東京都千代田区丸の内1-9-1", "state=東京都|city=千代田区|suburb=丸の内|house_number=1-9-1"),
    ],
)
def test_both_servers_give_libpostals_labels_in_order(client, address, expected):
    got = pairs(client.get("/libpostal/parse", params={"address": address}))
    assert "|".join(map("=".join, got)) == expected
    assert pairs(client.post("/libpostal/parser", json={"query": address})) == got


def test_the_keys_format_lists_each_labels_values(client):
    answer = client.get("/libpostal/parse", params={"address": "Main St & Oak Ave, Austin", "format": "keys"}).json()
    assert answer == {"road": ["main st", "oak ave"], "city": ["austin"]}


def test_both_servers_expand(client):
    expansions = client.get("/libpostal/expand", params={"address": "100 Main St N, St Louis"}).json()
    assert "100 main street north saint louis" in expansions
    assert client.post("/libpostal/expand", json={"query": "100 MAIN ST. N., St. Louis"}).json() == expansions
    assert client.post("/libpostal/expand", content="{broken").json() == []
    assert client.post("/libpostal/expand", json={"query": "a" * 1001}).status_code == 400


def test_expandparser_parses_the_query_and_each_expansion(client):
    query, expansion, *_ = client.post("/libpostal/expandparser", json={"query": "12 bd St-Michel, Paris"}).json()
    assert (query["type"], query["data"], expansion["type"]) == ("query", "12 bd St-Michel, Paris", "expansion")
    assert {"label": "road", "value": "boulevard saint michel"} in expansion["parsed"]


def test_json_may_be_labelled_a_form(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert pairs(client.post("/libpostal/parser", content='{"query": "Berlin"}', headers=form)) == [("city", "berlin")]


@pytest.mark.parametrize("body", ["", "{broken", "[]", '{"query": 5}', '{"query": " "}', "[" * 50_000], ids=len)
def test_broken_json_is_an_empty_query(client, body):
    assert pairs(client.post("/libpostal/parser", content=body)) == []


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"query": "K\xf6ln"}', 400),
        (rb'{"query": "\ud800"}', 400),
        (b'{"query": "%s"}' % (b"a" * 1001), 400),
        (b" " * 70_000, 413),
    ],
    ids=["latin-1", "surrogate", "long text", "large body"],
)
def test_a_text_that_cannot_be_parsed_is_refused_in_plain_text(client, body, status):
    response = client.post("/libpostal/parser", content=body)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/plain; charset=utf-8")


def test_the_probes(client):
    assert (client.get("/libpostal/ping").text, client.get("/libpostal/health").text) == ("PONG", "OK")
