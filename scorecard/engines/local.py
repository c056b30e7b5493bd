"""Where work on chunks of rows runs. The steps are the same functions under every engine."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from functools import reduce
from itertools import chain, islice
from operator import add
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
# Past this, memory and the GIL set the pace. A worker process lowers it.
MOST_THREADS = 8


class Engine(Protocol):
    """A place where work on chunks runs.

    Maps a function over chunks, as the built-in `map` does. Functions and their results must pickle.
    """

    in_memory: bool
    """Whether the rows are read once and kept. If not, a chunk reads a column each time that it is asked for one."""

    def run(self, function: Callable[..., T], *items: Iterable[Any]) -> Iterator[T]:
        """The results, in order, here. Only a few items are taken ahead of the caller."""

    def hold(self, function: Callable[..., Any], *items: Iterable[Any]) -> list[Any]:
        """Handles to results that stay with the engine. A handle can be an item of a later call."""


def cores() -> int:
    """Those that this process may use."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, MOST_THREADS)


class LocalEngine:
    """Threads in this process: numpy and pyarrow release the GIL."""

    in_memory = True

    def __init__(self, threads: int | None = None) -> None:
        self._threads = threads

    @property
    def threads(self) -> int:
        return self._threads or cores()

    def run(self, function: Callable[..., T], *items: Iterable[Any]) -> Iterator[T]:
        calls = zip(*items, strict=True)
        head = deque(islice(calls, 2))
        if len(head) < 2 or self.threads == 1:
            return (function(*call) for call in chain(head, calls))
        with_head = chain((head.popleft() for _ in range(2)), calls)
        return self._in_threads(function, with_head)

    def hold(self, function: Callable[..., Any], *items: Iterable[Any]) -> list[Any]:
        return list(self.run(function, *items))

    def _in_threads(self, function: Callable[..., T], calls: Iterator[tuple[Any, ...]]) -> Iterator[T]:
        with ThreadPoolExecutor(self.threads) as pool:
            pending: deque[Future[T]] = deque()
            for call in calls:
                pending.append(pool.submit(function, *call))
                if len(pending) > self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


def total(results: Iterable[T]) -> T:
    """The sum of the chunks' results, in order. Tuples, lists and dicts add up entry by entry, and keep their type."""
    return reduce(_plus, results)


def _plus(left: Any, right: Any) -> Any:
    if isinstance(left, dict):
        merged = copy(left)  # `|` would turn a Counter into a plain dict
        for key, value in right.items():
            merged[key] = _plus(left[key], value) if key in left else value
        return merged
    if isinstance(left, tuple | list):
        build = getattr(left, "_make", type(left))  # a named tuple is built by its own method
        return build(_plus(*pair) for pair in zip(left, right, strict=True))
    return add(left, right)
