"""The addresses that a benchmark sends."""

import json
from collections.abc import Sequence
from pathlib import Path

from faker import Faker

from resolver.sources.tables import open_text

_LOCALES = ("en_US", "en_GB", "en_CA", "en_AU", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "pt_BR", "ja_JP")


def read_rows(path: Path) -> list[str]:
    """One address a line, or JSON lines with a `text`. Either may be gzipped."""
    with open_text(path) as file:
        lines = [line.strip() for line in file if line.strip()]
    return [json.loads(line)["text"] for line in lines] if ".jsonl" in path.suffixes else lines


def invented_rows(count: int, seed: int, locales: Sequence[str] = _LOCALES) -> list[str]:
    """Addresses of the right shape. Many of their places do not exist, so they say little about geocoding."""
    Faker.seed(seed)
    fakers = [Faker(locale) for locale in locales]
    return [fakers[index % len(fakers)].address().replace("\n", ", ") for index in range(count)]
