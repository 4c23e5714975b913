"""Times the queries that cost the geocoder most, and fails if one takes too long.

    python -m benchmarks.hard_queries

It honours WAYPOST_GAZETTEER. Each time is one call of `geocode`, parser included, on a gazetteer with empty caches.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from statistics import median

from resolver.embedded import embedded_gazetteer
from resolver.resolve import Resolver
from resolver.store.opening import connect_read_only
from service import operations
from service.inputs import GeocodeItem
from service.limits import MAX_LIMIT, MAX_TEXT_LENGTH
from service.loading import load_parser

MOST_MILLISECONDS = 50

_EACH = 40
_REPEATS = 3
_SHORT_WORDS = ("San", "de la", "la", "el", "St", "Saint", "New", "North", "Santa", "di", "a", "1", "中", "ال")
_COMMON_NAMES = "SELECT name FROM spr GROUP BY name ORDER BY count(*) DESC LIMIT 60"
_ANY_NAMES = "SELECT name FROM spr WHERE id % 499 = 0 LIMIT 5000"


def hard_texts(gazetteer: Path) -> Iterator[tuple[str, str]]:
    with closing(connect_read_only(gazetteer)) as database:
        common, others = ([name for (name,) in database.execute(sql)] for sql in (_COMMON_NAMES, _ANY_NAMES))
    random = Random(0)
    codes = [str(random.randrange(1000, 99_999)) for _ in range(500)]
    misspelt = [name[:2] + name[3:] + "x" for name in common + others[:100]]
    yield from (("a short word", word) for word in _SHORT_WORDS)
    for _ in range(_EACH):
        joint = random.choice((" ", ", "))
        yield "a common name", random.choice(common)
        yield "common names and postcodes", joint.join(random.choices(common + codes[:30], k=random.randint(2, 12)))
        yield "misspelt names", joint.join(random.choices(misspelt, k=random.randint(1, 6)))
        for kind, words in ("common names", common), ("town names", others), ("postcodes", codes):
            yield f"1,000 characters of {kind}", joint.join(random.choices(words, k=400))[:MAX_TEXT_LENGTH]
        yield "1,000 characters of short words", " ".join(random.choices(_SHORT_WORDS, k=900))[:MAX_TEXT_LENGTH]


def main() -> int:
    gazetteer = Path(os.environ.get("WAYPOST_GAZETTEER") or embedded_gazetteer())
    parser = load_parser(None, "cpu")

    def milliseconds(item: GeocodeItem) -> float:
        with closing(Resolver(gazetteer)) as resolver:
            start = time.process_time()
            operations.geocode(parser, resolver, [item], MAX_LIMIT)
            return (time.process_time() - start) * 1000

    times: dict[str, list[float]] = {}
    for kind, text in hard_texts(gazetteer):
        # The middle of a few tries, so that another process's burst does not decide.
        times.setdefault(kind, []).append(median(milliseconds({"text": text}) for _ in range(_REPEATS)))
    print("| query | median ms | slowest ms |\n|---|--:|--:|")
    for kind, own in times.items():
        print(f"| {kind} | {median(own):.1f} | {max(own):.1f} |")
    return 0 if max(map(max, times.values())) <= MOST_MILLISECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
