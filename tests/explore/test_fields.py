import numpy as np

from msnn_gui.collection.fields.inference import inferred
from msnn_gui.collection.fields.table import FieldTable
from msnn_gui.explore.fields import distinctions, images_with_values, name_by_fields

FIRST = np.arange(20, dtype=np.int32)


def table(**columns):
    return FieldTable(
        inferred(name, len(cells), {n: cell for n, cell in enumerate(cells) if cell}) for name, cells in columns.items()
    )


ARCHIVE = table(
    creator=["Russell Lee"] * 18 + ["Rothstein, Arthur"] * 11 + ["Zoë Lange"] * 71,
    date=[str(1938 + n % 4) for n in range(20)] + [str(1900 + n % 30) for n in range(80)],
    box=["a", "b"] * 50,
)


def test_what_sets_a_cluster_apart():
    found = distinctions(ARCHIVE, FIRST)
    assert [one.phrase for one in found] == ["100% with date 1938 to 1941", "90% by Russell Lee"]


def test_random_sets_are_set_apart_by_nothing():
    random = np.random.default_rng(0)
    sets = [random.choice(100, size, replace=False).astype(np.int32) for size in (3, 5, 8, 20) * 25]
    assert not any(distinctions(ARCHIVE, images) for images in sets)


def test_values_are_found_by_whole_words():
    counts = {query: len(images_with_values(ARCHIVE, query)) for query in ("rothstein", "zoe", "Lee 1938", "Roth", "")}
    assert counts == {"rothstein": 11, "zoe": 71, "Lee 1938": 5, "Roth": 0, "": 0}


def test_an_event_is_named_even_if_few_photos_have_a_place():
    trip = table(
        taken=[f"2023-05-0{3 + n % 3}T10:00:00" for n in range(20)], place=["Lisbon, Portugal"] * 3 + [""] * 17
    )
    assert name_by_fields(trip, FIRST, ["time"]) == "Lisbon, 3–5 May 2023"
    assert name_by_fields(trip, FIRST, ["subject", "time"]) == ""
    assert name_by_fields(ARCHIVE, FIRST, ["field:creator"]) == "Russell Lee"


def test_a_size_tells_only_if_it_is_far_from_the_usual():
    found = [distinctions(table(megapixels=[size] * 20 + ["12"] * 80), FIRST) for size in ("11", "0.3")]
    assert list(map(len, found)) == [0, 1]
