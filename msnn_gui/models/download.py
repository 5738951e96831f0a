"""Downloading one large file, from where the last attempt stopped. The hub's own function starts again each time."""

import queue
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import constants, get_session

from msnn_gui.progress import Progress

PATIENCE_SECONDS = 6  # for a connection; a network that drops packets must not hold up the clusters


class Failed(Exception):
    """The message completes the sentence "It is not on this computer, and"."""


def download(
    url: str, path: Path, size: int, is_intact: Callable[[Path], bool], progress: Progress, stage: str
) -> None:
    partial = path.with_name(f"{path.name}.partial")
    lock = FileLock(path.with_name(f"{path.name}.lock"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:  # another window is at it
            progress.report(stage)
            with suppress(Timeout):
                lock.acquire(timeout=0.1)
        if path.is_file() and is_intact(path):
            return
        _append(url, partial, size, progress, stage)
        if not is_intact(partial):
            partial.unlink()
            raise Failed("the download was damaged")
        partial.replace(path)
    except OSError as error:
        raise Failed(f"it cannot be saved in {path.parent} ({error.strerror})") from error
    finally:
        lock.release()


def _append(url: str, partial: Path, size: int, progress: Progress, stage: str) -> None:
    """Goes on after a break for as long as each attempt gets further."""
    with partial.open("ab") as file:
        while (start := file.seek(0, 2)) < size:
            done = start
            try:
                with closing(_pieces(url, start)) as pieces:
                    for piece in pieces:
                        if piece is None:  # the server starts at the beginning
                            done = file.truncate(0)
                        else:
                            done += file.write(piece)
                        progress.report(stage, min(done, size) // 1000, size // 1000)
            except Failed:
                if done <= start:
                    raise


def _pieces(url: str, start: int) -> Generator[bytes | None, None, None]:
    """Yields empty pieces while it waits, and always ends with `Failed`, which says why there is no more.

    The socket blocks, so it has a thread that Cancel can leave behind.
    """
    arrived: queue.Queue[bytes | Failed | None] = queue.Queue(16)
    abandoned = threading.Event()

    def put(piece: bytes | Failed | None) -> None:
        while not abandoned.is_set():
            with suppress(queue.Full):
                arrived.put(piece, timeout=0.1)
                break

    def receive() -> None:
        cause = "huggingface.co cannot be reached"
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        timeout = (PATIENCE_SECONDS, constants.HF_HUB_DOWNLOAD_TIMEOUT, PATIENCE_SECONDS, PATIENCE_SECONDS)
        with suppress(Exception), get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
            cause = f"huggingface.co answered with error {response.status_code}"
            if response.status_code == 429:
                cause = "huggingface.co is getting too many requests, so try again in a few minutes"
            if response.is_success:
                cause = "the download was cut short"
                if response.status_code != 206:
                    put(None)
                for piece in takewhile(lambda _: not abandoned.is_set(), response.iter_bytes()):
                    put(piece)
        put(Failed(cause))

    threading.Thread(target=receive, daemon=True).start()
    try:
        while True:
            piece: bytes | Failed | None = b""
            with suppress(queue.Empty):
                piece = arrived.get(timeout=0.1)
            if isinstance(piece, Failed):
                raise piece
            yield piece
    finally:
        abandoned.set()
