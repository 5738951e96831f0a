"""The store for everything that can be computed again."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
from numpy.typing import NDArray
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.array_files import ArrayFiles
from msnn_gui.paths import data_folder
from msnn_gui.progress import Progress, spans

Result = TypeVar("Result")

DEFAULT_LIMIT_BYTES = 10 * 10**9
BATCH = 500
COMPUTED_AT_ONCE = 256  # values; they are saved together, so a crash loses no more
PIECE_BYTES = 2_000_000
DAY_SECONDS = 86_400
SPARED_DAYS = 3

_SCHEMA = """
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 16000000;
PRAGMA cache_size = -32000;
CREATE TABLE IF NOT EXISTS entries (name BLOB NOT NULL UNIQUE, day INTEGER, checksum BLOB, value BLOB);
CREATE INDEX IF NOT EXISTS entries_by_day ON entries (day);
"""


def cache_folder() -> Path:
    return Path(os.environ.get("MSNN_CACHE_DIR") or platformdirs.user_cache_dir("msnn-gui", appauthor=False))


class Cache:
    """Bytes under a kind and a key, shared by threads and by processes.

    A read gives exactly what was put, or None: any entry may be evicted, damaged or never have fitted on the disk.
    Nothing here raises. When the disk is the problem, `trouble` says so in a sentence for the user.
    """

    def __init__(self, folder: Path | None = None, limit_bytes: int | None = None) -> None:
        self.folder = folder or cache_folder()
        self.limit_bytes = limit_bytes or _saved_limit()
        self.trouble = ""
        self._path = self.folder / "cache-1.sqlite"
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._arrays = ArrayFiles(self.folder / "arrays-1")
        self._array_bytes: int | None = None
        self._spared: set[str] = set()

    def spare(self, kind: str) -> None:
        """For what takes hours: this kind is not evicted for some days after use, even over the limit."""
        self._spared.add(kind)

    def get(self, kind: str, key: str) -> bytes | None:
        return self.get_many(kind, [key])[0]

    def get_many(self, kind: str, keys: Iterable[str]) -> list[bytes | None]:
        names = [_name(kind, key) for key in keys]
        values: list[bytes | None] = []
        for start in range(0, len(names), BATCH):
            values += self._get_batch(names[start : start + BATCH], _today() + self._days_spared(kind))
        return values

    def put(self, kind: str, key: str, value: bytes) -> None:
        self.put_many(kind, [(key, value)])

    def put_many(self, kind: str, pairs: Iterable[tuple[str, bytes]]) -> None:
        named = ((_name(kind, key), value) for key, value in pairs)
        rows = [(name, _today() + self._days_spared(kind), _checksum(name, value), value) for name, value in named]
        for start in range(0, len(rows), BATCH):
            self._put_batch(rows[start : start + BATCH])

    def computed(
        self,
        kind: str,
        keys: Sequence[str],
        compute: Callable[[list[int]], Iterable[bytes]],
        progress: Progress,
        stage: str,
    ) -> Iterator[list[bytes]]:
        """Yield the keys' values in order, a batch at a time. Cancelling keeps what was computed.

        `compute` gets the positions in `keys` of some that are missing, and gives their values in that order.
        """
        for start, stop in spans(len(keys), COMPUTED_AT_ONCE):
            progress.report(stage, start, len(keys))
            places = {keys[place]: place for place in range(start, stop)}
            found = zip(places, self.get_many(kind, places), strict=True)
            values = {key: value for key, value in found if value is not None}
            missing = [place for key, place in places.items() if key not in values]
            try:
                for place, value in zip(missing, compute(missing) if missing else (), strict=True):
                    values[keys[place]] = value
                    progress.report(stage, start + len(values), len(keys))
            finally:
                self.put_many(kind, [(keys[place], values[keys[place]]) for place in missing if keys[place] in values])
            yield [values[key] for key in keys[start:stop]]

    def put_large(self, kind: str, key: str, value: bytes) -> None:
        """In pieces, since SQLite copies a value while holding the GIL. A key must always have the same value."""
        starts = range(0, len(value), PIECE_BYTES)
        self.put_many(kind, [(f"{key}#{n}", value[start : start + PIECE_BYTES]) for n, start in enumerate(starts)])
        self.put(kind, f"{key}#", b"%d" % len(starts))

    def get_large(self, kind: str, key: str) -> bytes | None:
        pieces = self.get_many(kind, [f"{key}#{n}" for n in range(int(self.get(kind, f"{key}#") or 0))])
        return b"".join(filter(None, pieces)) if pieces and all(pieces) else None

    def get_array(self, kind: str, key: str) -> NDArray[Any] | None:
        """Mapped into memory, and not evicted while it is in use."""
        return self._arrays.get(f"{kind}\0{key}", DAY_SECONDS * self._days_spared(kind))

    def put_array(self, kind: str, key: str, array: NDArray[Any]) -> NDArray[Any]:
        """Returns it as `get_array` does, or else as it is."""
        self._arrays.put(f"{kind}\0{key}", array)
        mapped, self._array_bytes = self.get_array(kind, key), None
        self._put_batch([])
        return array if mapped is None else mapped

    def drop_array(self, kind: str, key: str) -> None:
        self._arrays.drop(f"{kind}\0{key}")
        self._array_bytes = None

    def size_bytes(self) -> int:
        return (self._attempt(_used_bytes) or 0) + self._arrays.size_bytes()

    def set_limit(self, limit_bytes: int) -> None:
        """For this run and for later ones, of the window and the command alike."""
        self.limit_bytes = limit_bytes
        self._put_batch([])
        with suppress(OSError):
            _limit_file().parent.mkdir(parents=True, exist_ok=True)
            write_atomically(_limit_file(), str(limit_bytes).encode())

    def clear(self) -> None:
        self._arrays.clear()
        self._array_bytes = None
        self._attempt(lambda db: db.executescript("DELETE FROM entries; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"))

    def close(self) -> None:
        """Release the file. A later call opens it again."""
        with self._lock:
            self._disconnect()

    def _get_batch(self, names: list[bytes], day: int) -> list[bytes | None]:
        among = f"name IN ({','.join('?' * len(names))})"
        rows = self._attempt(lambda db: db.execute(f"SELECT * FROM entries WHERE {among}", names).fetchall()) or []
        # SQLite notices damage to its own structure, but not to the values in it.
        found = {
            name: value
            for name, _, checksum, value in rows
            if type(name) is type(value) is bytes and checksum == _checksum(name, value)
        }
        # Use is recorded by the day, so that nearly every read writes nothing.
        if any(row[1] != day for row in rows):
            self._attempt(lambda db: db.execute(f"UPDATE entries SET day = {day} WHERE {among}", names))
        return [found.get(name) for name in names]

    def _put_batch(self, rows: list[tuple[bytes, int, bytes, bytes]]) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            if self._array_bytes is None:
                self._array_bytes = self._arrays.size_bytes()
            if _used_bytes(db) + self._array_bytes > self.limit_bytes:
                self._evict(db, 0.9 * self.limit_bytes)

        self._attempt(write)

    def _days_spared(self, kind: str) -> int:
        """Use is dated this far ahead, so that other processes spare it too."""
        return SPARED_DAYS * (kind in self._spared)

    def _evict(self, db: sqlite3.Connection, target_bytes: float) -> None:
        """Drop what has gone unused for longest, and give its space back to the disk."""
        oldest = "SELECT rowid FROM entries WHERE day <= ? ORDER BY day, rowid LIMIT 8"
        for day in (_today() - age for age in (300, 100, 30, 10, 3, 1, 0)):
            excess = _used_bytes(db) + self._arrays.size_bytes() - target_bytes
            self._arrays.evict(excess, min((day + 1) * DAY_SECONDS, time.time()))
            self._array_bytes = arrays = self._arrays.size_bytes()
            while _used_bytes(db) + arrays > target_bytes:
                if not db.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})", [day]).rowcount:
                    break
        db.executescript("PRAGMA incremental_vacuum")

    def _attempt(self, work: Callable[[sqlite3.Connection], Result]) -> Result | None:
        """Run `work` as one transaction. A damaged file is replaced by an empty one; any other failure gives None."""
        with self._lock:
            for _ in range(2):
                try:
                    self._connection = self._connection or self._connect()
                    with self._connection:
                        return work(self._connection)
                except (sqlite3.Error, UnicodeError) as error:
                    if not _is_damage(error):
                        self.trouble = f"The cache in {self.folder} cannot be written ({error}), so work is repeated."
                        break
                    self._disconnect()
                    for suffix in ("-wal", "-shm", ""):
                        with suppress(OSError):
                            Path(f"{self._path}{suffix}").unlink()
        return None

    def _connect(self) -> sqlite3.Connection:
        for pause in (0, 0.02, 0.1):  # SQLite does not wait for another process that is creating the same file
            time.sleep(pause)
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                return _prepared(self._path)
            except (OSError, sqlite3.Error) as error:
                if _is_damage(error) and os.access(self.folder, os.W_OK):
                    raise
                cause = getattr(error, "strerror", None) or error
        self.trouble = f"The cache in {self.folder} cannot be opened ({cause}), so nothing is kept for next time."
        return _prepared("")  # a private database that SQLite deletes on closing

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _limit_file() -> Path:
    return data_folder() / "cache-limit"


def _saved_limit() -> int:
    try:
        return int(_limit_file().read_bytes())
    except (OSError, ValueError):
        return DEFAULT_LIMIT_BYTES


def _prepared(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=10, isolation_level="IMMEDIATE", check_same_thread=False)
    try:
        # Setting auto_vacuum takes the write lock, and only matters to a new file.
        is_new = not db.execute("SELECT 1 FROM sqlite_master").fetchall()
        db.executescript(_SCHEMA if is_new else _SCHEMA.partition(";")[2])
    except BaseException:
        db.close()
        raise
    return db


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
    damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return code in damage and not isinstance(error, OSError)


def _used_bytes(db: sqlite3.Connection) -> int:
    pages, free, size = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("page_count", "freelist_count", "page_size"))
    return (pages - free) * size


def _name(kind: str, key: str) -> bytes:
    return f"{kind}\0{key}".encode(errors="surrogatepass")


def _checksum(name: bytes, value: bytes) -> bytes:
    return xxh3_64_digest(value, xxh3_64_intdigest(name))


def _today() -> int:
    return int(time.time() // DAY_SECONDS)
