"""Bounded caches for functions of one short string."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Sized)
Value = TypeVar("Value")

MAX_ENTRIES = 60_000
MAX_KEY_LENGTH = 40


class _Bounded(dict[Key, Value]):
    """Unlike `lru_cache`, it skips long keys, so its memory is bounded in bytes."""

    def _keep(self, key: Key, value: Value) -> Value:
        if len(key) <= MAX_KEY_LENGTH:
            if len(self) >= MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value


class Memo(_Bounded[Key, Value]):
    """`memo[key]` is `compute(key)`."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        return self._keep(key, self._compute(key))


class BatchMemo(_Bounded[Key, Value]):
    """For a function that is much cheaper for many keys at once than for each alone."""

    def __init__(self, compute: Callable[[list[Key]], Iterable[Value]]) -> None:
        self._compute = compute

    def look_up(self, keys: Sequence[Key]) -> list[Value]:
        # Another thread may clear the memo at any time, so the batch has its own copy.
        own: dict[Key, Any] = dict(zip(keys, map(self.get, keys), strict=True))
        if new := [key for key, value in own.items() if value is None]:
            own.update(zip(new, map(self._keep, new, self._compute(new)), strict=True))
        return list(map(own.__getitem__, keys))
