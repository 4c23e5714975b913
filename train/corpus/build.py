"""Builds a corpus from the sources of a config, one source at a time."""

import json
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import TypeVar

from model_store.text.folding import fold_words
from resolver.sources.tables import read_json_lines
from train.adapters.registry import matching_files, read_source
from train.config import CorpusConfig, Source
from train.corpus.atlas import Atlas
from train.corpus.compose import Composer
from train.corpus.noise import roughen
from train.corpus.records import Address, Rejected, Row, join_pieces, split_row
from train.corpus.shards import VALIDATION, ShardWriter, shard_name
from train.corpus.spellings import street_name
from train.errors import TrainingError
from train.files import staged
from train.progress import progress_bar

Item = TypeVar("Item")

REPORT = "report.json"

_SHARD_ROWS = 100_000
_MOST_HELD = 400_000
"""Items of one source that are in memory at once. A larger source is sampled."""


@dataclass
class Tally:
    """What became of a source's rows."""

    read: int = 0
    rejected: Counter[str] = field(default_factory=Counter)

    @property
    def reasons(self) -> str:
        return ", ".join(f"{reason} ({count})" for reason, count in self.rejected.most_common())

    def usable(self, name: str, items: Iterator[Address | Row | Rejected]) -> Iterator[Address | Row]:
        """Counts the items as they pass. A source with none to use is an error."""
        for item in items:
            self.read += 1
            if isinstance(item, Rejected):
                self.rejected[item.reason] += 1
            else:
                yield item
        if self.read == self.rejected.total():
            raise TrainingError(f"{name} has no usable row: {self.reasons or 'it is empty'}.")


def build_corpus(config: CorpusConfig, atlas: Atlas, data: Path, out: Path) -> dict[str, Tally]:
    """Writes the shards and a report of what each source gave."""
    # A wrong path is found now, and not minutes later.
    for source in config.sources:
        if source.path:
            matching_files(data / source.path)
    kept_out = kept_out_texts(config, data)
    tallies: dict[str, Tally] = {}
    with staged(out) as draft, ExitStack() as stack:
        draft.mkdir()
        validation = stack.enter_context(ShardWriter(draft / VALIDATION))
        names = map(shard_name, range(math.ceil(config.rows / _SHARD_ROWS)))
        # Dealing rows out in turn gives every shard the same mix of sources.
        shards = cycle([stack.enter_context(ShardWriter(draft / name)) for name in names])
        for row, name in generate_rows(config, atlas, data, tallies):
            if not kept_out or letters_of(row.text) not in kept_out:
                (validation if is_held_out(name, config.validation_share) else next(shards)).add(row)
        report = {name: vars(tally) for name, tally in tallies.items()}
        (draft / REPORT).write_text(json.dumps(report, indent=1, ensure_ascii=False), encoding="utf-8")
    return tallies


def kept_out_texts(config: CorpusConfig, data: Path) -> set[str]:
    return {
        letters_of(row["text"])
        for pattern in config.keep_out
        for path in matching_files(data / pattern)
        for row in read_json_lines(path)
        if row and isinstance(row.get("text"), str)
    }


def generate_rows(
    config: CorpusConfig, atlas: Atlas, data: Path, tallies: dict[str, Tally]
) -> Iterator[tuple[Row, str]]:
    """Each row, with the name that decides its side of the split. Fills `tallies` on the way."""
    random = Random(config.seed)
    composer = Composer(atlas, random)
    total_weight = sum(source.weight for source in config.sources)
    with progress_bar("Writing rows", config.rows) as advance:
        for source in config.sources:
            wanted = round(config.rows * source.weight / total_weight)
            tally = tallies.setdefault(source.name, Tally())
            items = sample(_usable(source, data, atlas, composer, tally), _MOST_HELD, random)
            for item in islice(cycle(items), wanted):
                yield composer.compose(item) if isinstance(item, Address) else (vary(item, random), _split_name(item))
            advance(wanted)


def is_held_out(name: str, share: float) -> bool:
    """Splits by a street's or town's name, whatever its spelling, so that no validation row has a twin in training."""
    return zlib.crc32("".join(fold_words(street_name(name))).encode()) < share * 2**32


def vary(row: Row, random: Random) -> Row:
    """A labelled row keeps its words and order. Half of its copies take another case or a slip."""
    return row if random.random() < 0.5 else join_pieces(roughen(split_row(row), random), row.country)


def _split_name(row: Row) -> str:
    texts = {tag: row.text[start:end] for tag, start, end in row.spans}
    return texts.get("street") or texts.get("locality") or row.text


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def sample(items: Iterable[Item], most: int, random: Random) -> list[Item]:
    """At most that many of a stream's items, in random order."""
    held: list[Item] = []
    for seen, item in enumerate(items, 1):
        if len(held) < most:
            held.append(item)
        elif (slot := random.randrange(seen)) < most:
            held[slot] = item
    random.shuffle(held)
    return held


def _usable(source: Source, data: Path, atlas: Atlas, composer: Composer, tally: Tally) -> Iterator[Address | Row]:
    for item in tally.usable(source.name, _checked(read_source(source, data, atlas), atlas)):
        if isinstance(item, Address):
            composer.vocabulary.stock_up(item)
        yield item


def _checked(items: Iterator[Address | Row | Rejected], atlas: Atlas) -> Iterator[Address | Row | Rejected]:
    for item in items:
        unknown = not isinstance(item, Rejected) and item.country and item.country not in atlas.countries
        yield Rejected("unknown country code") if unknown else item
