"""A bounded cache for functions of one short string."""

from collections.abc import Callable, Sized
from typing import TypeVar

Key = TypeVar("Key", bound=Sized)
Value = TypeVar("Value")

MAX_ENTRIES = 60_000
MAX_KEY_LENGTH = 40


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
