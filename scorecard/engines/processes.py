"""Other processes, for work that holds the GIL. Only the commands use them: a library must not fork its caller."""

import gc
import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from scorecard.engines import local
from scorecard.errors import OutputError

T = TypeVar("T")
# A forked process shares its parent's data and imports. Windows can't fork, and on macOS it is not safe.
CAN_FORK = sys.platform == "linux"
_inherited: Any = None


def process_pool(workers: int, inherited: Any = None) -> ProcessPoolExecutor:
    context = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
    return ProcessPoolExecutor(workers, context, _start, (inherited,))


@contextmanager
def forked_map(function: Callable[..., T], workers: int, job: str) -> Iterator[Callable[..., Iterator[T]]]:
    """A `map` of this function whose calls start at once. The function need not pickle, so it can hold a table.

    With no workers it is the built-in `map`, whose calls wait until their results are asked for.
    """
    if not workers:
        yield partial(map, function)
        return
    pool = process_pool(workers, function)
    try:
        with explained(job):
            yield partial(pool.map, _call_inherited)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def explained(job: str) -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise OutputError(
            f"The process that {job} died, most likely killed for lack of memory. Nothing was written. "
            "Free some memory and rerun."
        ) from None


def _call_inherited(*arguments: Any) -> Any:
    return _inherited(*arguments)


def _start(inherited: Any) -> None:
    global _inherited
    _inherited = inherited
    local.MOST_THREADS = 1  # the other processes have the other cores
    gc.freeze()  # a collection would touch the parent's objects, and so copy their memory
    gc.set_threshold(50_000)
    # Another thread of the parent may have held a stream's lock at the fork, and it would never be freed here.
    sys.stdout = sys.stderr = io.StringIO()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A parent that is killed can't shut its pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
