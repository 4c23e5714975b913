"""Draws the ranking's queries, from the gazetteer and from the addresses of a corpus config."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from train.adapters.registry import read_source
from train.config import CorpusConfig, Source
from train.corpus.atlas import Atlas
from train.corpus.build import kept_out_texts, letters_of, sample
from train.corpus.records import Address
from train.progress import progress_bar
from train.ranking.cases import Case
from train.ranking.generate import CaseWriter

_REGISTER_KINDS = ("openaddresses", "ban", "nad")
_ROWS_TO_SHOW_A_POINT = 500


def registers(config: CorpusConfig) -> list[Source]:
    return [source for source in config.sources if source.kind in _REGISTER_KINDS and source.weight]


def addresses_of(source: Source, data: Path, atlas: Atlas) -> Iterator[Address]:
    return (item for item in read_source(source, data, atlas) if isinstance(item, Address))


def draw_cases(config: CorpusConfig, data: Path, atlas: Atlas, count: int) -> list[Case]:
    random, kept_out = Random(config.seed), kept_out_texts(config, data)
    sources = [
        source
        for source in registers(config)
        if any(address.point for address in islice(addresses_of(source, data, atlas), _ROWS_TO_SHOW_A_POINT))
    ]
    addresses: list[Address] = []
    with progress_bar("Reading addresses", len(sources)) as advance:
        for source in sources:
            wanted = round(count * source.weight / sum(other.weight for other in sources))
            addresses += sample((item for item in addresses_of(source, data, atlas) if item.point), wanted, random)
            advance(1)
    cases = CaseWriter(atlas, addresses, random).cases()
    return list(islice((case for case in cases if letters_of(case.text) not in kept_out), count))
