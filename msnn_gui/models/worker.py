"""The process that runs the networks. It reads pickled requests from its input, and answers each when it is done."""

import os
import pickle
import signal
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from msnn_gui.progress import CORES


@cache
def _loaded(model: str, reads_text: bool, paths: tuple[Path, ...]) -> Any:
    from msnn_gui.models import dino, minilm, siglip

    images = {"subject": dino.Dino, "concept": siglip.ImageEncoder}
    texts = {"concept": siglip.TextEncoder, "meaning": minilm.English, "multilingual": minilm.Multilingual}
    network: Any = texts[model] if reads_text else images[model]
    return network(*paths)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not get among the answers
    # Texts have threads of their own, so that a search does not queue behind images.
    pools, loading = [ThreadPoolExecutor(CORES) for _ in range(2)], [threading.Lock() for _ in range(2)]
    writing = threading.Lock()

    def work(model: str, paths: tuple[Path, ...], method: str, item: Any) -> Any:
        with loading[isinstance(item, str)]:
            network = _loaded(model, isinstance(item, str), paths)
        return getattr(network, method)(item)

    def answer(number: int, done: Future[Any]) -> None:
        error = done.exception()
        with writing:
            pickle.dump((number, None if error else done.result(), error and repr(error)), answers)
            answers.flush()

    while True:
        try:
            number, request = pickle.load(requests)
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        pools[isinstance(request[-1], str)].submit(work, *request).add_done_callback(partial(answer, number))


if __name__ == "__main__":
    serve()
