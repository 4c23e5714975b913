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


def street_line(faker):
    if faker.locales[0][:2] in ("en", "fr"):
        return f"{faker.random_int(1, 3000)} {faker.street_name()}"
    return f"{faker.street_name()} {faker.random_int(1, 200)}"


@pytest.mark.parametrize(
    "text",
    [
        *NOTES,
        "1600 Pennsylvania Ave",
        "Berliner Straße 5",
        "John Smith",
        "555-123-4567",
        "083-237 41 84",
        "Via Verdi 6, Piano 3",
    ],
)
def test_text_that_names_no_place_gets_no_result(find, text):
    assert find(text) == []


def test_street_lines_names_and_notes_seldom_get_a_confident_result(parser, resolver):
    lines = [street_line(faker) for faker in fakers() for _ in range(100)]
    kinds = ("name", "name", "phone_number", "email", "sentence")
    others = [getattr(faker, kind)() for faker in fakers() for kind in kinds for _ in range(4)]
    assert confident_share(parser, resolver, lines + others) <= 0.02
