"""Results that can be worked out again, kept for as long as their owner lives."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")
MOST_BYTES = 400_000_000
_MOST_ENTRIES = 100


class Cache:
    """Safe on any thread. Two threads that ask at once may both do the work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sized: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._latest: dict[str, tuple[object, Any]] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._sized

    def get(self, key: Hashable, make: Callable[[], Value], size: Callable[[Value], int]) -> Value:
        """Past `MOST_BYTES`, what was used longest ago is dropped."""
        with self._lock:
            if key in self._sized:
                self._sized.move_to_end(key)
                return self._sized[key][0]
        value = make()
        entry = value, size(value)
        with self._lock:
            self._sized[key] = entry
            while len(self._sized) > _MOST_ENTRIES or sum(size for _, size in self._sized.values()) > MOST_BYTES:
                self._sized.popitem(last=False)
        return value

    def latest(self, kind: str, key: object, make: Callable[[], Value]) -> Value:
        """Only one of each `kind` is kept, whatever its size."""
        known = self._latest.get(kind)
        if known is None or known[0] != key:
            known = self._latest[kind] = key, make()
        return known[1]

    def clear(self) -> None:
        with self._lock:
            self._sized.clear()
            self._latest.clear()
