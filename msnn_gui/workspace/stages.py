"""Work in stages, each of which is redone only when its inputs change."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from msnn_gui.progress import Progress

Inputs = tuple[Any, ...]


@dataclass(frozen=True)
class Stage:
    """`run(progress, *inputs)` gives a frozen value, or yields ever better ones. Inputs are compared with ==."""

    name: str
    inputs: Callable[[], Inputs | None]  # None while the stage cannot run, or is not wanted
    run: Callable[..., Any]
    quick: bool = False  # what is running finishes before the next begins, or a slider would starve it
    heeds_stop: bool = True  # false for work that the person expects after they have cancelled the long wait


class Job(Protocol):
    """Runs one request at a time in the background, and calls back on the thread that made it."""

    @property
    def busy(self) -> bool: ...

    def start(self, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None: ...

    def follow(self, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None: ...

    def post(self, progress: Progress, receiver: Callable[..., object], *values: Any) -> None: ...

    def cancel(self) -> None: ...


class Stages:
    """Holds each stage's latest value. Use it from one thread: `settle` works on that thread, and `advance` in jobs."""

    def __init__(self, stages: Sequence[Stage]) -> None:
        self.stages = stages
        self.values: dict[str, Any] = {}
        self.jobs: dict[str, Job] = {}
        self.stopped = False
        self.on_change: Callable[[], object] = lambda: None
        self._started: dict[str, Inputs] = {}

    def settle(self, progress: Progress, skip: Container[str] = ()) -> None:
        """Bring the stages up to date."""
        for stage in self.stages:
            inputs = None if stage.name in skip else stage.inputs()
            if inputs is not None and inputs != self._started.get(stage.name):
                *_, value = _values(stage, progress, inputs)
                self._started[stage.name] = inputs
                self.take(stage.name, value)

    def advance(self) -> None:
        """Start each stage whose inputs have changed, in its job. The newest request wins."""
        for stage in self.stages:
            inputs, job = stage.inputs(), self.jobs[stage.name]
            if inputs is None:
                if self._started.pop(stage.name, None) is not None:
                    job.cancel()
            elif inputs != self._started.get(stage.name) and not (
                self.stopped and stage.heeds_stop and not stage.quick
            ):
                self._started[stage.name] = inputs
                (job.follow if stage.quick else job.start)(partial(self._work, stage, inputs), lambda _: None)
        self.on_change()

    def take(self, name: str, value: Any) -> None:
        self.values[name] = value

    def forget(self, *names: str) -> None:
        for name in names:
            self.values.pop(name, None)
            self.redo(name)

    def redo(self, name: str) -> None:
        """Run a stage again at the next chance, though its inputs are the same."""
        self._started.pop(name, None)
        if name in self.jobs:
            self.jobs[name].cancel()

    def stop(self) -> None:
        """Cancel the slow work that is under way. None starts until `stopped` is cleared."""
        slow = (stage.name for stage in self.stages if stage.heeds_stop and not stage.quick)
        running = [name for name in slow if self.jobs[name].busy]
        self.stopped = self.stopped or bool(running)
        for name in running:
            self.redo(name)

    def _work(self, stage: Stage, inputs: Inputs, progress: Progress) -> None:
        for value in _values(stage, progress, inputs):
            self.jobs[stage.name].post(progress, self._deliver, stage.name, value)

    def _deliver(self, name: str, value: Any) -> None:
        self.take(name, value)
        self.advance()


def _values(stage: Stage, progress: Progress, inputs: Inputs) -> Iterator[Any]:
    value = stage.run(progress, *inputs)
    return value if isinstance(value, Iterator) else iter([value])
