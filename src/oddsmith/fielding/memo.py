"""A bounded memory of results, for work whose key is not its arguments."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    """The results of the keys that were last used. An error is not kept."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], list[T]] = lru_cache(size)(lambda key: [])

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gave for this key, or else gives now."""
        if not (slot := self._slot(key)):
            slot.append(work())
        return slot[0]
