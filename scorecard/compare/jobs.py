"""Running the comparison's many fits side by side."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from scorecard.engines.local import LocalEngine, cores
from scorecard.engines.processes import forked_map
from scorecard.evaluation.resampling import Progress, gather

T = TypeVar("T")
# Under this, growing a tree is mostly Python, and threads only queue for the GIL.
_ROWS_FOR_THREADS = 2_000


@dataclass(frozen=True)
class Jobs:
    """Where fits run: in forked processes, which keep every core busy, or else in threads."""

    progress: Progress
    fork: bool
    rows: int

    def each(self, step: str, work: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        """The results, in order. They must pickle."""
        with self.started(step, work, items) as results:
            return results()

    @contextmanager
    def started(self, step: str, work: Callable[[Any], T], items: Sequence[Any]) -> Iterator[Callable[[], list[T]]]:
        """Gives a function that returns the results. Forked processes work on them in the meantime."""
        gathered = partial(gather, size=len(items), step=step, progress=self.progress)
        if self.fork and (workers := min(cores(), len(items))) > 1:
            with forked_map(lambda place: work(items[place]), workers, "fits the models") as work_at:
                yield partial(gathered, work_at(range(len(items))))
        else:
            engine = LocalEngine(None if self.rows >= _ROWS_FOR_THREADS else 1)
            yield lambda: gathered(engine.run(work, items))
