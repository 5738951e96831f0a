"""Running the networks on many images or texts, in a worker process that starts when it is first needed.

Each function is safe from any thread, stops at once on Cancel, and raises `Unavailable` if the model cannot be had.
"""

import atexit
import itertools
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.weights import MODELS, Unavailable, locate
from msnn_gui.progress import CORES, Progress

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

BATCH = 32 * CORES  # enough to keep every core busy

_log = logging.getLogger(__name__)


def encode_images(model: str, images: Sequence[Pixels], progress: Progress) -> Floats:
    """A row for each RGB image, by the model "subject" or "concept"."""
    return np.array(_run(model, "encode", images, progress), np.float32)


def encode_texts(model: str, texts: Sequence[str], progress: Progress) -> Floats:
    """A row for each text, by the model "concept", "meaning" or "multilingual"."""
    return np.array(_run(model, "encode", texts, progress), np.float32)


def encode_patches(images: Sequence[Pixels], progress: Progress) -> list[tuple[Floats, Floats]]:
    """For each image, its "subject" embedding and its patch vectors (rows × columns × 384)."""
    return _run("subject", "encode_with_patches", images, progress)


def stop() -> None:
    """End the worker, which frees the models' memory. The next call starts another."""
    if worker := _workers.pop(os.getpid(), None):
        worker.stop()


class Crashed(Exception):
    pass


class Worker:
    """A plain subprocess: `multiprocessing` would run the caller's script again."""

    def __init__(self, cpu_only: bool) -> None:
        settings = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONSAFEPATH": "1"}
        settings |= {"OPENBLAS_NUM_THREADS": "1"} | ({"MSNN_CPU_ONLY": "1"} if cpu_only else {})
        self.process: Any = subprocess.Popen(
            [sys.executable, "-m", "msnn_gui.models.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.crashed = False
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._lock, self._writing = threading.Lock(), threading.Lock()

    def submit(self, *request: Any) -> Future[Any]:
        with self._lock:
            if self.crashed:
                raise Crashed
            if not self._waiting:
                threading.Thread(target=self._read, daemon=True).start()
            future = self._waiting[number := next(self._numbers)] = Future()
        with self._writing, suppress(OSError, ValueError):  # the reader notices a crash
            self.process.stdin.write(pickle.dumps((number, request)))
            self.process.stdin.flush()
        return future

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass

    def _read(self) -> None:
        """Runs for as long as an answer is owed."""
        while True:
            try:
                number, result, error = pickle.load(self.process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                break
            with self._lock:
                future, last = self._waiting.pop(number), not self._waiting
            future.set_exception(RuntimeError(error)) if error else future.set_result(result)
            if last:
                return
        with self._lock:
            self.crashed = True
        self.stop()
        for future in self._waiting.values():
            future.set_exception(Crashed())


_workers: dict[int, Worker] = {}  # by process, so that a fork starts its own
_starting = threading.Lock()
atexit.register(stop)


def _worker() -> Worker:
    with _starting:
        worker = _workers.get(os.getpid())
        if worker is None or worker.crashed:  # an accelerator's driver is the likeliest cause
            worker = _workers[os.getpid()] = Worker(cpu_only=worker is not None)
        return worker


def _run(model: str, method: str, items: Sequence[Any], progress: Progress) -> list[Any]:
    """Only a few items are in flight, so that callers take turns and Cancel leaves little work behind."""
    title, paths = MODELS[model].title, tuple(locate(model, progress))
    results: list[Any] = []
    for _ in range(2):
        running: deque[Future[Any]] = deque()
        try:
            worker = _worker()
            while len(results) < len(items):
                progress.check()
                for item in items[len(results) + len(running) : len(results) + 2 * CORES]:
                    running.append(worker.submit(model, paths, method, item))
                if wait([running[0]], timeout=0.05).done:
                    results.append(running.popleft().result())
            return results
        except Crashed:
            cause = f"the process that runs {title} stopped, with code {worker.process.wait()}"
            _log.warning("%s.", cause[0].upper() + cause[1:])
        except (RuntimeError, OSError) as error:
            raise Unavailable(f"{title} cannot be run ({error})") from error
    raise Unavailable(cause)
