"""Seeded addresses from many countries, for tests that need more rows than one would write out."""

from faker import Faker

LOCALES = ("en_US", "en_GB", "en_AU", "de_DE", "fr_FR", "nl_NL", "it_IT", "pl_PL", "sv_SE", "ja_JP")


def varied_addresses(count):
    faker = Faker(list(LOCALES), use_weighting=False)
    faker.seed_instance(7)
    return [faker[LOCALES[index % len(LOCALES)]].address().replace("\n", ", ") for index in range(count)]
