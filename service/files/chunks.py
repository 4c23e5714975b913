"""Cuts a table into batches of questions, and puts the answers back beside their rows."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from service.files.queries import Item, Question, is_empty
from service.files.table import Result, Row, Table
from service.limits import MAX_BATCH_TEXTS


class Chunk(NamedTuple):
    rows: list[Row]
    questions: list[Question]

    @property
    def items(self) -> list[Item]:
        return [question for question in self.questions if isinstance(question, dict)]

    def results(self, answered: Iterable[Result], failure: Callable[[str | None], Result]) -> list[Result]:
        """One for each row, given one for each item."""
        answers = iter(answered)
        return [next(answers) if isinstance(asked, dict) else failure(asked) for asked in self.questions]


def chunks(table: Table, ask: Callable[[Row], Question], size: int = MAX_BATCH_TEXTS) -> Iterator[Chunk]:
    # Where the address is the only column, an empty row is a missing address and not a gap.
    has_gaps = len(table.names) > 1 or table.format == "jsonl"
    rows = table.rows()
    while batch := list(islice(rows, size)):
        questions = list(map(ask, batch))
        for index, question in enumerate(questions):
            if has_gaps and isinstance(question, str) and is_empty(batch[index]):
                questions[index] = None
        yield Chunk(batch, questions)
