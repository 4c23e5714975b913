"""A worker's two bounded queues: single requests, answered on the event loop, and batches, answered on a thread."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from time import perf_counter
from typing import Any, TypeVar

from starlette.exceptions import HTTPException

from service.api.metrics import Metrics
from service.limits import RETRY_AFTER_SECONDS

Answer = TypeVar("Answer")
Operation = Callable[[list[Any]], list[Any]]
"""Items in, and an answer for each, in order."""
_Job = tuple[Any, asyncio.Future[Any]]

MOST_GATHERED = 64
# The event loop does nothing else during a turn, and a probe may have to wait for three.
_TURN_SECONDS = 0.005
# The loop goes round this often before it has answered a new connection. A probe should not wait a turn for each.
_ROUNDS_TO_READ_A_CONNECTION = 4


class Overloaded(HTTPException):
    def __init__(self) -> None:
        detail = "The server is overloaded. Try again shortly, or send fewer requests at once."
        super().__init__(HTTPStatus.SERVICE_UNAVAILABLE, detail, {"Retry-After": str(RETRY_AFTER_SECONDS)})


class SingleQueue:
    """Gathers the requests that are waiting into one run of their operation.

    It never waits for more: those that arrive during one turn make the next. A turn takes as many as the last one's
    pace says will fit its time, so a GPU, where a full run takes little longer than one text, soon gets full runs.
    """

    def __init__(self, capacity: int, metrics: Metrics, turn_seconds: float = _TURN_SECONDS) -> None:
        self._capacity = capacity
        self._metrics = metrics
        self._turn_seconds = turn_seconds
        # In the order of their turns. A turn is scheduled whenever this is not empty.
        self._waiting: dict[Operation, deque[_Job]] = {}
        self._turn_sizes: dict[Operation, int] = {}
        self._depth = 0
        self._announced = 0
        self._last_turn_end = 0.0
        self._rounds_owed = 0
        self.after_turn: Callable[[], None] = lambda: None

    async def answer(self, operation: Operation, item: object) -> Any:
        """Raises `Overloaded`, or whatever the operation does."""
        if self._depth >= self._capacity:
            raise Overloaded
        if not self._depth:
            is_alone, self._announced = self._announced == 1 and not self._rounds_owed, 0
            if is_alone:
                self._metrics.count_turn(1, 0)
                return operation([item])[0]
            asyncio.get_running_loop().call_soon(self._take_turn)
        answer: asyncio.Future[Any] = asyncio.Future()
        self._waiting.setdefault(operation, deque()).append((item, answer))
        self._depth += 1
        return await answer

    def announce(self) -> bool:
        """Whether a request that has just been read will find room, counting the others read since the last turn."""
        self._announced += 1
        return not self._depth or self._depth + self._announced <= self._capacity

    def note_connection(self) -> None:
        self._rounds_owed = _ROUNDS_TO_READ_A_CONNECTION

    def _take_turn(self) -> None:
        start = perf_counter()
        self._announced = 0
        if self._rounds_owed and start - self._last_turn_end < self._turn_seconds:
            self._rounds_owed -= 1
        else:
            self._rounds_owed = 0
            self._serve(next(iter(self._waiting)), start)
            self.after_turn()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._take_turn)

    def _serve(self, operation: Operation, start: float) -> None:
        waiting = self._waiting.pop(operation)
        jobs = [waiting.popleft() for _ in range(min(len(waiting), self._turn_sizes.get(operation, 1)))]
        if waiting:
            self._waiting[operation] = waiting
        self._depth -= len(jobs)
        self._metrics.count_turn(len(jobs), self._depth)
        _answer(operation, jobs)
        self._last_turn_end = perf_counter()
        fitting = int(len(jobs) * self._turn_seconds / (self._last_turn_end - start))
        self._turn_sizes[operation] = min(max(fitting, 1), MOST_GATHERED)


def _answer(operation: Operation, jobs: list[_Job]) -> None:
    try:
        answers = operation([item for item, _ in jobs])
    except Exception as error:
        if len(jobs) > 1:
            # One request's error must not fail those that it happened to be gathered with.
            for job in jobs:
                _answer(operation, [job])
        elif not jobs[0][1].cancelled():
            jobs[0][1].set_exception(error)
        return
    for (_, future), answer in zip(jobs, answers, strict=True):
        if not future.cancelled():
            future.set_result(answer)


class BatchQueue:
    """One thread: more would only fight the event loop for the interpreter, and multiply the peak memory."""

    def __init__(self, capacity: int, metrics: Metrics) -> None:
        self._capacity = capacity
        self._metrics = metrics
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="batch")
        self._depth = 0

    async def run(self, job: Callable[[], Answer]) -> Answer:
        """Raises `Overloaded`."""
        if self._depth >= self._capacity:
            raise Overloaded
        self._change_depth(+1)
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, job)
        finally:
            self._change_depth(-1)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    def _change_depth(self, change: int) -> None:
        self._depth += change
        self._metrics.set_batch_depth(self._depth)
