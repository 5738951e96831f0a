"""Work off the GUI thread. A worker gets what it needs as arguments; its result comes back on the GUI thread."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from msnn_gui.errors import Cancelled, UserError
from msnn_gui.progress import Progress

Result = TypeVar("Result")

SECONDS_BETWEEN_REPORTS = 0.05

_lanes: set["_Lane"] = set()  # those with a live thread
_lock = threading.Lock()


class Job(QObject):
    """One kind of background work, of which only the newest request matters.

    Requests run one at a time. A `UserError` arrives as `failed`; any other exception is raised again on the GUI
    thread, where it reaches `sys.excepthook`. Deleting the job, or its parent, cancels it.
    """

    progressed = Signal(str, int, int)  # stage, done, total
    failed = Signal(str)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lane = lane = _Lane()
        self._newest: Progress | None = None
        self._courier = _courier()
        self.destroyed.connect(lambda: lane.cancel())

    @property
    def busy(self) -> bool:
        return self._newest is not None

    def start(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Cancel what is running, and call `done(work(progress))`. A cancelled request's `done` is never called."""
        self._lane.cancel()
        self.follow(work, done)

    def follow(self, work: Callable[[Progress], Result], done: Callable[[Result], object]) -> None:
        """Like `start`, but what is running finishes and is delivered. For sliders, which would starve `start`."""
        last_stage, last_time = "", 0.0

        def report(stage: str, count: int, total: int) -> None:
            nonlocal last_stage, last_time
            if stage != last_stage or count == total > 0 or time.monotonic() - last_time > SECONDS_BETWEEN_REPORTS:
                last_stage, last_time = stage, time.monotonic()
                self.post(progress, lambda: self.progressed.emit(stage, count, total))

        def run() -> None:
            try:
                self.post(progress, self._finish, progress, partial(done, work(progress)))
            except Cancelled:
                self.post(progress, self._finish, progress, lambda: None)
            except Exception as error:
                self.post(progress, self._finish, progress, partial(self._fail, error))

        progress = Progress(report)
        self._set_newest(progress)
        self._lane.submit(_Request(run, progress))

    def post(self, progress: Progress, receiver: Callable[..., object], *values: Any) -> None:
        """For workers with early results: call `receiver(*values)` on the GUI thread, unless cancelled by then."""

        def deliver() -> None:
            if isValid(self) and not _is_cancelled(progress):
                receiver(*values)

        if not _is_cancelled(progress):
            self._courier.posted.emit(deliver)

    def cancel(self) -> None:
        self._lane.cancel()
        self._set_newest(None)

    def _finish(self, progress: Progress, outcome: Callable[[], object]) -> None:
        self._lane.undelivered.discard(progress)
        if progress is self._newest:
            self._set_newest(None)
        outcome()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, UserError):
            raise error
        self.failed.emit(str(error))

    def _set_newest(self, progress: Progress | None) -> None:
        was_busy, self._newest = self.busy, progress
        if self.busy != was_busy:
            self.busy_changed.emit(self.busy)


def call_soon(owner: QObject, act: Callable[[], object]) -> None:
    """From any thread: call `act` on the GUI thread, unless `owner` has been deleted by then."""
    _courier().posted.emit(lambda: isValid(owner) and act())


def stop_all(seconds: float = 30) -> bool:
    """Cancel every job and wait for the workers. Returns whether they all ended in time."""
    deadline = time.monotonic() + seconds
    with _lock:
        running = [(lane, lane.thread) for lane in _lanes]
    for lane, _ in running:
        lane.cancel()
    for _, thread in running:
        thread.join(max(0, deadline - time.monotonic()))
    return not any(thread.is_alive() for _, thread in running)


@dataclass(frozen=True)
class _Request:
    run: Callable[[], None]
    progress: Progress


class _Lane:
    """A thread that lives while there are requests, with room for one to wait."""

    thread: threading.Thread

    def __init__(self) -> None:
        self.undelivered: set[Progress] = set()
        self._waiting: _Request | None = None

    def submit(self, request: _Request) -> None:
        with _lock:
            if self._waiting:
                self.undelivered.discard(self._waiting.progress)
            self._waiting = request
            self.undelivered.add(request.progress)
            if self not in _lanes:
                _lanes.add(self)
                self.thread = threading.Thread(target=self._serve, name="job", daemon=True)
                self.thread.start()

    def cancel(self) -> None:
        self._waiting = None
        while self.undelivered:
            self.undelivered.pop().cancel()

    def _serve(self) -> None:
        while True:
            with _lock:
                request, self._waiting = self._waiting, None
                if request is None:
                    _lanes.discard(self)
                    return
            request.run()


class _Courier(QObject):
    """Outlives every job, so that a worker never signals through a deleted object."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, deliver: Callable[[], None]) -> None:
        deliver()


@cache
def _courier() -> _Courier:
    return _Courier()


def _is_cancelled(progress: Progress) -> bool:
    try:
        progress.check()
    except Cancelled:
        return True
    return False
