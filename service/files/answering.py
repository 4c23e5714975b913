"""Gets each chunk's results, in order: from the journal if they are there, or else from a few workers at once."""

from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, NamedTuple, Protocol

import orjson

from resolver.errors import GazetteerError
from service.errors import StartupError
from service.files.chunks import Chunk
from service.files.errors import RunError
from service.files.journal import Journal
from service.files.results import Task
from service.files.table import Result, Row

_CHUNKS_PER_WORKER = 2


class Engine(Protocol):
    def answer(self, operation: str, options: Any, items: Sequence[Any]) -> Sequence[Any]: ...

    def identity(self, operation: str) -> object: ...

    def default_workers(self, operation: str, row_count: int | None) -> int: ...

    def pool(self, workers: int) -> Executor | None: ...


class Answered(NamedTuple):
    rows: list[Row]
    results: list[Result]
    is_resumed: bool


def answered(
    chunks: Iterable[Chunk], task: Task, engine: Engine, workers: int, journal: Journal
) -> Generator[Answered, None, None]:
    pool = engine.pool(workers)
    waiting: deque[tuple[Chunk, bytes, Future[bytes]]] = deque()

    def done(chunk: Chunk, questions: bytes, answers: bytes, is_resumed: bool = False) -> Answered:
        if not is_resumed:
            journal.record(questions, answers)
        return Answered(chunk.rows, chunk.results(orjson.loads(answers), task.failure), is_resumed)

    def oldest() -> Answered:
        chunk, questions, answers = waiting.popleft()
        return done(chunk, questions, answers.result())

    try:
        for chunk in chunks:
            questions = orjson.dumps(chunk.items)
            if (kept := journal.replay(questions)) is not None:
                yield done(chunk, questions, kept, is_resumed=True)
            elif pool is None:
                yield done(chunk, questions, _answers(engine, task, questions))
            else:
                waiting.append((chunk, questions, pool.submit(_answers, engine, task, questions)))
                while waiting and (len(waiting) >= workers * _CHUNKS_PER_WORKER or waiting[0][2].done()):
                    yield oldest()
        while waiting:
            yield oldest()
    except BrokenExecutor:
        raise RunError("A worker was killed, perhaps for lack of memory. Try fewer --workers.") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _answers(engine: Engine, task: Task, questions: bytes) -> bytes:
    """JSON in and out, which costs far less than pickling and is what the journal keeps."""
    items = orjson.loads(questions)
    return orjson.dumps(_results(engine, task, items) if items else [])


def _results(engine: Engine, task: Task, items: list[Any]) -> list[Result]:
    """A row that meets a bug fails alone. Otherwise every rerun would stop at it."""
    try:
        return list(map(task.result, engine.answer(task.operation, task.options, items)))
    except (RunError, StartupError, GazetteerError, MemoryError):
        raise
    except Exception as error:
        # A fault that is no row's doing, as in loading the model, is met again here and ends the run.
        engine.answer(task.operation, task.options, [])
        if half := len(items) // 2:
            return _results(engine, task, items[:half]) + _results(engine, task, items[half:])
        return [task.failure(f"Waypost met a fault of its own: {type(error).__name__}.")]
