import pytest
from hypothesis import given
from hypothesis import strategies as st

PORTLAND = "6220 SE Salmon St Apt 4B, Portland OR 97215"
ADDRESS_WORDS = ["12", "Main", "St", "Apt", "#", "Paris", "75001", "Straße", "東京都", "😀", "\u0301", ",", "\n", " "]

texts = st.text(min_size=1, max_size=60) | st.lists(st.sampled_from(ADDRESS_WORDS), min_size=1).map(" ".join)


def parse(client, text, **options):
    return client.post("/parse", json={"text": text, **options}).raise_for_status().json()


def parse_batch(client, items, **options):
    return client.post("/parse/batch", json={"texts": items, **options}).raise_for_status().json()["results"]


def test_an_address_comes_back_in_parts(client):
    answer = parse(client, PORTLAND)
    assert list(answer) == ["text", "components", "full_street", "spans", "country_code", "confidence"]
    assert answer["components"] == {
        "house_number": "6220",
        "street_prefix": "SE",
        "street": "Salmon",
        "street_suffix": "St",
        "unit": "Apt 4B",
        "locality": "Portland",
        "region": "OR",
        "postcode": "97215",
    }
    assert (answer["text"], answer["full_street"], answer["country_code"]) == (PORTLAND, "SE Salmon St", "US")


def test_text_with_no_words_has_no_parts(client):
    answer = parse(client, " \t\0,")
    assert (answer["components"], answer["spans"], answer["full_street"], answer["country_code"]) == (
        {},
        [],
        None,
        None,
    )


def test_a_hint_counts_in_any_letter_case(client):
    assert parse(client, "75001", country_hint="fr") == parse(client, "75001", country_hint="FR")
    assert parse(client, "75001", country_hint="fr") != parse(client, "75001", country_hint="us")


def test_a_hint_does_not_overrule_the_text(client):
    assert parse(client, PORTLAND, country_hint="DE")["components"]["locality"] == "Portland"


def test_an_item_takes_the_batchs_options_unless_it_has_its_own(client):
    items = ["75001", {"text": "75001", "country_hint": "US"}, {"text": "75001", "country_hint": None}]
    french, american = parse(client, "75001", country_hint="FR"), parse(client, "75001", country_hint="US")
    assert parse_batch(client, items, country_hint="FR") == [french, american, french]


@pytest.mark.parametrize(("text", "kind"), [("", "empty_text"), ("x" * 1001, "text_too_long")], ids=["empty", "long"])
def test_a_bad_item_keeps_its_place_and_spoils_no_other(client, text, kind):
    first, bad, last = parse_batch(client, [PORTLAND, text, PORTLAND])
    assert first == last == parse(client, PORTLAND)
    assert bad.pop("error")["type"] == kind
    assert bad == {
        "text": text,
        "components": {},
        "full_street": None,
        "spans": [],
        "country_code": None,
        "confidence": 0,
    }


def test_the_longest_text_is_read_to_its_end(client):
    text = PORTLAND.rjust(1000)
    assert parse(client, text)["spans"][-1]["end"] == 1000


def test_a_batch_may_be_empty(client):
    assert parse_batch(client, []) == []


@given(texts)
def test_spans_slice_any_text_in_order(client, text):
    answer = parse(client, text)
    assert answer["text"] == text
    assert 0 <= answer["confidence"] <= 1
    end, by_tag = 0, {}
    for span in answer["spans"]:
        assert end <= span["start"] < span["end"]
        assert text[span["start"] : span["end"]] == span["text"]
        end = span["end"]
        by_tag.setdefault(span["tag"], []).append(span["text"])
    assert answer["components"] == {tag: " ".join(parts) for tag, parts in by_tag.items()}


@given(st.lists(texts, min_size=1, max_size=6))
def test_a_text_gets_the_same_answers_alone_and_in_a_batch(client, batch):
    assert parse_batch(client, batch) == [parse(client, text) for text in batch]
    places = client.post("/geocode/batch", json={"texts": batch, "limit": 5}).json()["results"]
    assert places == [client.get("/geocode", params={"q": text}).json() for text in batch]
