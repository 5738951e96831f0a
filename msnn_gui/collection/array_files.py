"""The cache's large arrays: a file each, mapped into memory and not read."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest, xxh3_128_hexdigest

from msnn_gui.atomic import replacing


class ArrayFiles:
    """As with the rest of the cache, a read gives exactly what was put or None, and nothing raises."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._in_use: WeakValueDictionary[Path, NDArray[Any]] = WeakValueDictionary()

    def get(self, key: str, spare_seconds: float = 0) -> NDArray[Any] | None:
        """The array is not evicted while anything refers to it, nor for `spare_seconds` from now."""
        path = self._path(key)
        with suppress(Exception):  # a damaged header fails in many ways
            if (array := self._in_use.get(path)) is None:
                array = np.load(path, mmap_mode="c")
                with path.open("rb") as file:
                    file.seek(-8, os.SEEK_END)
                    if file.read() != _checksum(array):
                        return None
            with suppress(OSError):
                os.utime(path, (time.time() + spare_seconds,) * 2)
            self._in_use[path] = array
            return np.asarray(array)
        return None

    def put(self, key: str, array: NDArray[Any]) -> None:
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._path(key)) as temporary, temporary.open("wb") as file:
                np.save(file, array := np.ascontiguousarray(array))
                file.write(_checksum(array))

    def drop(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def size_bytes(self) -> int:
        return sum(size for _, size, _ in self._files())

    def evict(self, wanted_bytes: float, used_before: float) -> None:
        """Free that much if it can be, starting with what has gone unused for longest."""
        for used, size, path in sorted(self._files()):
            if wanted_bytes > 0 and used <= used_before and path not in self._in_use:
                with suppress(OSError):
                    path.unlink()
                    wanted_bytes -= size

    def clear(self) -> None:
        for *_, path in self._files():
            with suppress(OSError):
                path.unlink()

    def _files(self) -> list[tuple[float, int, Path]]:
        files = []
        for path in self._folder.glob("*"):
            with suppress(OSError):
                files.append(((status := path.stat()).st_mtime, status.st_size, path))
        return files

    def _path(self, key: str) -> Path:
        return self._folder / f"{xxh3_128_hexdigest(key.encode(errors='surrogatepass'))}.npy"


def _checksum(array: NDArray[Any]) -> bytes:
    return xxh3_64_digest(repr((array.shape, array.dtype.str)).encode() + xxh3_64_digest(array.data))
