import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from msnn_gui.collection import cache as module
from msnn_gui.collection.cache import Cache


def value(number, size=3000):
    return random.Random(number).randbytes(size)


def test_values_come_back_by_kind_and_key_in_a_later_run():
    cache = Cache()
    cache.put_many("a", [(str(n), value(n, 10)) for n in range(1200)])
    cache.put("b", "1", b"")
    cache.close()
    assert Cache().get_many("a", ["7", "missing", "1199", "7"]) == [value(7, 10), None, value(1199, 10), value(7, 10)]
    assert Cache().get("b", "1") == b""


def test_threads_share_one_cache():
    cache = Cache()

    def round_trip(number):
        cache.put("kind", str(number), value(number))
        return cache.get("kind", str(number)) == value(number)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(round_trip, range(200)))


def test_the_bound_drops_what_has_gone_unused_for_longest(monkeypatch):
    cache = Cache(limit_bytes=2_000_000)
    for day in range(150):
        monkeypatch.setattr(module, "_today", lambda day=day: day)
        cache.put("kind", str(day), value(day, 30_000))
        assert cache.get("kind", "0")
        assert cache.size_bytes() <= cache.limit_bytes
    assert [bool(cache.get("kind", key)) for key in ("1", "149")] == [False, True]


def test_lowering_the_limit_and_clearing_give_the_space_back():
    def on_disk():
        cache.close()
        return sum(file.stat().st_size for file in cache.folder.iterdir())

    cache = Cache()
    cache.put_many("kind", [(str(n), value(n, 30_000)) for n in range(100)])
    cache.set_limit(1_000_000)
    assert 500_000 < on_disk() <= Cache().limit_bytes == 1_000_000
    cache.clear()
    assert cache.get("kind", "99") is None
    assert on_disk() < 50_000


@pytest.mark.parametrize("seed", range(40))
def test_damage_anywhere_gives_misses_and_never_a_wrong_value(seed):
    cache, keys = Cache(), [str(n) for n in range(60)]
    cache.put_many("kind", [(key, value(key)) for key in keys])
    cache.close()
    (file,) = cache.folder.iterdir()
    chance, data = random.Random(seed), bytearray(file.read_bytes())
    for _ in range(chance.choice([1, 5, 300])):
        data[chance.randrange(chance.choice([100, 4096, 20_000, len(data)]))] = chance.randrange(256)
    file.write_bytes(data[: chance.choice([len(data), len(data), 10_000])])
    assert all(found in (None, value(key)) for key, found in zip(keys, cache.get_many("kind", keys), strict=True))
    cache.put("kind", "new", b"works")
    assert cache.get("kind", "new") == b"works"


def test_a_cache_that_cannot_be_opened_says_so_and_works_for_this_run(tmp_path):
    (tmp_path / "file").touch()
    cache = Cache(tmp_path / "file" / "cache")
    cache.put("kind", "key", b"value")
    assert cache.get("kind", "key") == b"value"
    assert "cannot be opened" in cache.trouble


def test_a_large_value_comes_back_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setattr("msnn_gui.collection.cache.PIECE_BYTES", 7)
    cache, value = Cache(tmp_path), bytes(range(30))
    assert cache.get_large("kind", "key") is None
    cache.put_large("kind", "key", value)
    assert cache.get_large("kind", "key") == value
    cache.put("kind", "key#2", b"")
    assert cache.get_large("kind", "key") is None
    cache.close()
