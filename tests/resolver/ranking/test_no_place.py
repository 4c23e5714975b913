import pytest
from faker import Faker

from service import operations

LOCALES = ("en_US", "en_GB", "de_DE", "fr_FR", "nl_NL", "it_IT", "es_ES", "pl_PL", "sv_SE", "en_AU")
NOTES = ["N/A", "see notes", "unknown", "TBD", "null", "same as billing", "not provided", "call first", "---", "xxx"]


def confident_share(parser, resolver, texts):
    answers = operations.geocode(parser, resolver, [{"text": text} for text in texts], 1)
    return sum(f["properties"]["confidence"] > 0.5 for answer in answers for f in answer["features"]) / len(texts)


def fakers():
    for locale in LOCALES:
        faker = Faker(locale)
        faker.seed_instance(4)
        yield faker


@pytest.mark.parametrize("text", [*NOTES, "1600 Pennsylvania Ave", "Berliner Straße 5", "John Smith", "555-123-4567"])
def test_text_that_names_no_place_gets_no_result(find, text):
    assert find(text) == []


def test_street_lines_seldom_get_a_confident_result(parser, resolver):
    lines = [faker.street_address() for faker in fakers() for _ in range(100)]
    assert confident_share(parser, resolver, lines) <= 0.02


def test_names_and_contact_details_seldom_get_a_confident_result(parser, resolver):
    kinds = ("name", "name", "phone_number", "email", "sentence")
    texts = [getattr(faker, kind)() for faker in fakers() for kind in kinds for _ in range(4)]
    assert confident_share(parser, resolver, texts) <= 0.02
