import asyncio
import time

import pytest

from service import operations
from service.api.metrics import Metrics
from service.api.queues import MOST_GATHERED, Overloaded, SingleQueue
from tests.addresses import varied_addresses

AMPLE_SECONDS = 1_000


def answers_and_runs(operation, items, capacity=1_000, turn_seconds=AMPLE_SECONDS):
    """Asks for all the items at once. A run is the number of items that the operation was given together."""
    runs = []

    def counted(batch):
        runs.append(len(batch))
        return operation(batch)

    async def ask():
        queue = SingleQueue(capacity, Metrics([], {}), turn_seconds)
        return await asyncio.gather(*(queue.answer(counted, item) for item in items), return_exceptions=True)

    return asyncio.run(ask()), runs


def test_concurrent_requests_are_gathered_and_each_gets_the_answer_it_would_alone(parser):
    items = [{"text": text} for text in varied_addresses(1 + MOST_GATHERED + 10)]
    answers, runs = answers_and_runs(lambda batch: operations.parse(parser, batch), items)
    assert runs == [1, MOST_GATHERED, 10]
    assert answers == [operations.parse(parser, [item])[0] for item in items]


def test_a_lone_request_is_answered_without_any_wait():
    queue = SingleQueue(1, Metrics([], {}))
    queue.announce()
    with pytest.raises(StopIteration, match="Paris"):
        queue.answer(list, "Paris").send(None)


def test_slow_work_is_not_gathered_past_its_turn():
    def slow(batch):
        time.sleep(0.002 * len(batch))
        return batch

    assert answers_and_runs(slow, range(5), turn_seconds=0.001) == ([0, 1, 2, 3, 4], [1] * 5)


def test_one_requests_error_fails_no_other():
    answers, _ = answers_and_runs(lambda batch: [6 // number for number in batch], [1, 2, 0, 3])
    assert [type(answer) for answer in answers] == [int, int, ZeroDivisionError, int]


def test_requests_past_the_bound_are_refused():
    answers, _ = answers_and_runs(list, range(5), capacity=3)
    assert [type(answer) for answer in answers] == [int, int, int, Overloaded, Overloaded]


def test_operations_take_turns():
    order = []

    def operation(name):
        return lambda batch: order.append(name) or batch

    async def ask():
        queue, many, few = SingleQueue(100, Metrics([], {}), turn_seconds=0), operation("many"), operation("few")
        await asyncio.gather(*(queue.answer(each, None) for each in (many, many, many, few)))

    asyncio.run(ask())
    assert order == ["many", "few", "many", "many"]
