"""Bounded caches for functions of one short string."""

from collections.abc import Callable, Iterable, Sequence, Sized
from itertools import filterfalse
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Sized)
Value = TypeVar("Value")

MAX_ENTRIES = 60_000
MAX_KEY_LENGTH = 40
_MAX_CHARACTERS = 1_000_000


class Memo(dict[Key, Value]):
    """`memo[key]` is `compute(key)`. Unlike `lru_cache`, it skips long keys, so its memory is bounded in bytes."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        if len(key) <= MAX_KEY_LENGTH:
            if len(self) >= MAX_ENTRIES:
                self.clear()
            self[key] = value
        return value


class BatchMemo(Generic[Value]):
    """For a function that is much cheaper for many words at once than for each alone."""

    def __init__(self, compute: Callable[[list[str]], Iterable[Value]]) -> None:
        self._compute = compute
        self._known: dict[str, Value] = {}
        self._characters = 0

    def look_up(self, words: Sequence[str]) -> list[Value]:
        known = self._known
        if new := list(set(filterfalse(known.__contains__, words))):
            known.update(zip(new, self._compute(new), strict=True))
            self._characters += sum(map(len, new))
            # Replaced and not cleared, since this call and other threads still read it.
            if len(known) > MAX_ENTRIES or self._characters > _MAX_CHARACTERS:
                self._known, self._characters = {}, 0
        return list(map(known.__getitem__, words))
