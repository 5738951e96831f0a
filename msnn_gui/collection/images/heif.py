"""Decode HEIC in processes of their own, since the decoder is no longer maintained and a damaged file can crash it.

Each message is a line of JSON, then the number of bytes that it gives as `length`.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from PIL import Image

from msnn_gui.collection.images import decode

_PATIENCE_SECONDS = 120
_COMMAND = [sys.executable, "-P", "-m", __name__]
_idle: list[subprocess.Popen[bytes]] = []


def decoded_apart(data: bytes, path: Path, longest_side: int) -> "decode.Decoded":
    worker = _idle_worker() or _start()
    assert worker.stdin and worker.stdout
    deadline = threading.Timer(_PATIENCE_SECONDS, worker.kill)
    deadline.daemon = True
    deadline.start()
    try:
        _send(worker.stdin, {"name": path.name, "side": longest_side}, data)
        reply, pixels = _receive(worker.stdout)
    except (OSError, ValueError) as error:
        _stop(worker)
        raise decode.Unreadable(path, "the HEIC decoder failed on it", lasting=False) from error
    finally:
        deadline.cancel()
    _idle.append(worker)
    if "reason" in reply:
        raise decode.Unreadable(path, reply["reason"])
    return decode.Decoded(Image.frombytes("RGB", tuple(reply["size"]), pixels), *reply["facts"])


def _idle_worker() -> subprocess.Popen[bytes] | None:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll() is not None:
            _stop(worker)
        return worker
    return None


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        _COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()


@atexit.register
def _stop_all() -> None:
    while _idle:
        _stop(_idle.pop())


def _send(stream: IO[bytes], header: dict[str, Any], body: bytes = b"") -> None:
    stream.write(json.dumps(header | {"length": len(body)}).encode() + b"\n")
    stream.write(body)
    stream.flush()


def _receive(stream: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    header = json.loads(stream.readline())
    return header, stream.read(header["length"])


def _serve() -> None:
    import pi_heif

    pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    while True:
        request, data = _receive(sys.stdin.buffer)  # ends the process when the app has gone
        try:
            found = decode.decode_contents(data, Path(request["name"]), request["side"], formats=("HEIF",))
            facts = [found.width, found.height, found.metadata, found.xmp]
            _send(sys.stdout.buffer, {"size": found.image.size, "facts": facts}, found.image.tobytes())
        except decode.Unreadable as error:
            _send(sys.stdout.buffer, {"reason": error.reason})


if __name__ == "__main__":
    _serve()
