"""Seeded addresses from many countries, for tests that need more rows than one would write out."""

from contextlib import closing

from faker import Faker

from resolver.embedded import embedded_gazetteer
from resolver.store.opening import connect_read_only

LOCALES = ("en_US", "en_GB", "en_AU", "de_DE", "fr_FR", "nl_NL", "it_IT", "pl_PL", "sv_SE", "ja_JP")
_TOWNS = "SELECT name, code FROM postcodes JOIN spr ON id = town_id WHERE postcodes.country = ? ORDER BY key"


def varied_addresses(count):
    faker = Faker(list(LOCALES), use_weighting=False)
    faker.seed_instance(7)
    return [faker[LOCALES[index % len(LOCALES)]].address().replace("\n", ", ") for index in range(count)]


def addresses_in_real_towns(count):
    """Invented streets in the gazetteer's towns. Invented towns leave many more parses to the toss of a coin."""
    rows = []
    with closing(connect_read_only(embedded_gazetteer())) as database:
        for locale in LOCALES:
            faker = Faker(locale, use_weighting=False)
            faker.seed_instance(7)
            towns = database.execute(_TOWNS, [locale[-2:]]).fetchall()
            for town, code in faker.random_sample(towns, count // len(LOCALES)):
                place = f"{town} {code}" if locale[:2] in ("en", "ja") else f"{code} {town}"
                street = faker.street_address() if locale != "ja_JP" else faker.numerify("%-%#-%")
                rows.append(f"{street}, {place}".replace("\n", ", "))
    return rows
