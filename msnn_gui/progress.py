"""Long work: reporting it, cancelling it and spreading it over the cores."""

import heapq
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from msnn_gui.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# macOS gives a thread 512 KB, too little for OpenBLAS and for numba's compiler.
threading.stack_size(16 << 20)


class Progress:
    """Passes `(stage, done, total)` to a listener, and raises `Cancelled` in the worker after `cancel()`.

    A total of 0 means that the amount of work is unknown.
    """

    def __init__(self, listener: Callable[[str, int, int], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        self._cancelled.set()

    def quiet(self) -> "Progress":
        """Cancelled together with this one, but reporting to nobody."""
        silent = Progress()
        silent._cancelled = self._cancelled
        return silent

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.check()
        if self._listener:
            self._listener(stage, done, total)


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], progress: Progress | None = None, stage: str = ""
) -> Iterator[Result]:
    """Yield `work(item)` in order, using every core. `work` must release the GIL to gain anything.

    Only a few items are in flight, so memory stays bounded and cancelling is quick. With a `stage`, the count of
    finished items is reported under that name.
    """
    progress = progress or Progress()
    queue = deque(items)
    total = len(queue)
    running: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(CORES)
    try:
        for done in range(total + 1):
            if stage and total:
                progress.report(stage, done, total)
            progress.check()
            while queue and len(running) < 4 * CORES:
                running.append(pool.submit(work, queue.popleft()))
            if running:
                yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def spans(count: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(count)` into `(start, stop)` pieces of at most `size`."""
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def in_order(texts: list[str]) -> list[str]:
    """Like `sorted`, one call of which would hold the GIL long enough to stall the window."""
    return list(heapq.merge(*(sorted(texts[start:stop]) for start, stop in spans(len(texts), 20_000))))
