"""The engine that runs each chunk's work on a Dask cluster. Dask redoes whatever a lost worker held."""

import logging
import tempfile
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from dask.utils import parse_bytes
from distributed import Client, KilledWorker, LocalCluster

from scorecard.config.sections import Cluster
from scorecard.engines.local import cores
from scorecard.errors import ConfigError, EngineError

T = TypeVar("T")
_LOOPBACK = "127.0.0.1"
_POLL_SECONDS, _TRANSFER_PATIENCE = 2, 5


class DaskEngine:
    """An engine that spreads the chunks over Dask's workers."""

    in_memory = False

    def __init__(self, client: Client, patience: float) -> None:
        self.client, self.patience = client, patience

    def run(self, function: Callable[..., T], *items: Iterable[Any]) -> Iterator[T]:
        with self._explained():
            ahead = 2 * max(self._threads(), 1)
            pending: deque[Any] = deque()
            for call in zip(*items, strict=True):
                pending.append(self._submit(function, call))
                if len(pending) > ahead:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())

    def hold(self, function: Callable[..., Any], *items: Iterable[Any]) -> list[Any]:
        with self._explained():
            return [self._submit(function, call) for call in zip(*items, strict=True)]

    def _submit(self, function: Callable[..., Any], call: tuple[Any, ...]) -> Any:
        with warnings.catch_warnings():
            # Rows of a text file go in the task, and are not scattered, so that Dask can redo it.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(function, *call, pure=False)

    def _result(self, future: Any) -> Any:
        """Dask would wait for ever on a cluster with no workers."""
        staffed = time.monotonic()
        while True:
            try:
                future.exception(timeout=_POLL_SECONDS)  # waits for the work, and not for its transfer
                break
            except TimeoutError:
                if self.client.status != "running":
                    raise CancelledError from None
                if self._threads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > self.patience:
                    raise EngineError(
                        f"The Dask cluster has had no workers for {self.patience:g} seconds. "
                        "Start some, or raise dask.timeout."
                    ) from None
        return future.result(timeout=_TRANSFER_PATIENCE * self.patience)

    def _threads(self) -> int:
        return sum(self.client.nthreads(callback_timeout=self.patience).values())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise EngineError(
                "Dask workers died again and again on one partition, most likely for want of memory. "
                "Raise dask.memory, or write the Parquet files with smaller row groups."
            ) from None
        except (CancelledError, OSError, RuntimeError) as error:
            if not isinstance(error, CancelledError | OSError) and self.client.status == "running":
                raise
            raise EngineError("The connection to the Dask scheduler was lost. Check the cluster and rerun.") from None


@contextmanager
def connect(settings: Cluster) -> Iterator[DaskEngine]:
    """To the scheduler that is named, or to a cluster started here for the length of the block."""
    with ExitStack() as stack:
        address = settings.scheduler or stack.enter_context(_local_cluster(settings))
        try:
            client = Client(address, timeout=settings.timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            raise EngineError(
                f"Can't reach the Dask scheduler at {settings.scheduler}: {error}. "
                "Check dask.scheduler, or remove it to start a cluster on this machine."
            ) from None
        try:
            yield DaskEngine(client, 3 * settings.timeout)
        finally:
            with suppress(OSError):  # a scheduler that is gone can't be told
                client.close(timeout=settings.timeout)


@contextmanager
def _local_cluster(settings: Cluster) -> Iterator[LocalCluster]:
    try:
        memory = settings.memory if settings.memory == "auto" else parse_bytes(settings.memory)
    except ValueError:
        raise ConfigError(f"dask.memory: expected a size such as 2GB, not {settings.memory}.") from None
    # Dask's defaults would listen on every interface. It serves health pages even with the dashboard off.
    unseen = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
    with (
        tempfile.TemporaryDirectory(prefix="scorecard-", ignore_cleanup_errors=True) as scratch,
        LocalCluster(
            n_workers=settings.workers or cores(),
            threads_per_worker=1,
            processes=True,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs=unseen,
            memory_limit=memory,
            local_directory=scratch,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster
