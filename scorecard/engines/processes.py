"""Other processes, for work that holds the GIL. Only the commands use them: a library must not fork its caller."""

import gc
import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from scorecard.engines import local
from scorecard.errors import OutputError

T = TypeVar("T")
# A forked process shares its parent's data and imports. Windows can't fork, and on macOS it is not safe.
CAN_FORK = sys.platform == "linux"


class ProcessPool:
    """Processes that each call one function. Each is handed `at_once` calls, so that it need not wait for the next.

    Each has a pipe of its own. Those of a `ProcessPoolExecutor` share one, so that it can't stop a call, and waits
    for ever if a process is killed halfway through sending a result.
    """

    def __init__(self, function: Callable[..., Any], workers: int, job: str, at_once: int = 1) -> None:
        self._job = job
        self._workers = [_Worker(function) for _ in range(workers)]
        self._threads = ThreadPoolExecutor(workers * at_once)
        self._free: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers * at_once:
            self._free.put(worker)

    def submit(self, *arguments: Any) -> Future[Any]:
        return self._threads.submit(self._call, *arguments)

    def map(self, *items: Any) -> Iterator[Any]:
        return self._threads.map(self._call, *items)

    def close(self, *, wait: bool) -> None:
        """With `wait`, the calls that have begun are finished first."""
        try:
            self._threads.shutdown(wait, cancel_futures=True)
        finally:
            self._kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.process.join()
            worker.pipe.close()

    def _kill(self) -> None:
        for worker in self._workers:
            worker.process.kill()

    def _call(self, *arguments: Any) -> Any:
        worker = self._free.get()
        try:
            result, error = worker.ask(arguments)
        except (EOFError, OSError):
            self._kill()  # the caller may be waiting for another's long call
            raise OutputError(
                f"The process that {self._job} died, most likely killed for lack of memory. Nothing was written. "
                "Free some memory and rerun."
            ) from None
        finally:
            self._free.put(worker)
        if error:
            raise error
        return result


@contextmanager
def forked_map(function: Callable[..., T], workers: int, job: str) -> Iterator[Callable[..., Iterator[T]]]:
    """A `map` of this function whose calls start at once. The function need not pickle, so it can hold a table.

    With no workers it is the built-in `map`, whose calls wait until their results are asked for.
    """
    if not workers:
        yield partial(map, function)
        return
    pool = ProcessPool(function, workers, job)
    try:
        yield pool.map
    finally:
        pool.close(wait=False)  # after Ctrl-C or an error, a fit may have minutes to go


class _Worker:
    """A process, and the pipe to it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(function, far_end), daemon=True)
        self.process.start()
        far_end.close()  # so that the pipe ends when the process does
        self._sending, self._receiving = threading.Lock(), threading.Lock()

    def ask(self, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
        with self._sending:
            self.pipe.send(arguments)
            self._receiving.acquire()  # before another thread can send, so that each gets its own answer
        try:
            return self.pipe.recv()
        finally:
            self._receiving.release()


def _serve(function: Callable[..., Any], pipe: Any) -> None:
    _start()
    while True:
        request = pipe.recv_bytes()
        try:
            pipe.send((function(*pickle.loads(request)), None))
        except Exception as error:
            error.add_note(traceback.format_exc())  # a traceback does not pickle
            pipe.send((None, error))


def _start() -> None:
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
