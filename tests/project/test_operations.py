"""Corrections, and how they fare when the clusters under them change."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msnn_gui.clustering.result import Cluster, Clustering, Evidence
from msnn_gui.errors import UserError
from msnn_gui.project import operations as do
from msnn_gui.project.arrangement import Arranger, Focus
from msnn_gui.project.edits import ARRIVED, Edits, replay

COUNT = 30
A, B, C = range(10), range(10, 20), range(20, 28)


def show(edits=None, *sets, focus=None):
    sets, labels = sets or (A, B, C), np.full(COUNT, -1, np.int32)
    for position, members in reversed(list(enumerate(sets))):
        labels[list(members)] = position
    clustering = Clustering(tuple(Cluster(np.array(members, np.int32), (0,), 9.0) for members in sets), labels)
    scores = SimpleNamespace(sources=("hsv", "words"), evidence=lambda _: Evidence(np.ones(2), np.ones(2), (1,), 4.0))
    return Arranger(scores, lambda sets, *_: [f"auto {min(members)}" for members in sets]).arrange(
        clustering, edits, focus
    )


def seen(arrangement):
    return {group.name: sorted(group.members.tolist()) for group in arrangement.groups}


START = show()
FIRST, SECOND, THIRD = START.groups


def test_a_renamed_cluster_keeps_its_place_tags_and_members():
    after = show(do.rename(START, SECOND, "  My   trip "))
    assert seen(after) == {"auto 0": [*A], "My trip": [*B], "auto 20": [*C]}
    assert (after.groups[1].sources, after.groups[1].score) == (SECOND.sources, SECOND.score)
    assert after.labels.tolist() == START.labels.tolist()


@pytest.mark.parametrize("sets", [(range(5), range(5, 10), B), (range(20), C), (range(5, 15),), (C,)])
def test_a_renamed_cluster_survives_other_settings(sets):
    after = seen(show(do.rename(START, FIRST, "Mine"), *sets))
    assert after.pop("Mine") == [*A]
    assert not any(set(members) & set(A) for members in after.values())


def test_new_images_join_a_renamed_cluster_but_not_a_pinned_one():
    grown = ([*A, 28, 29], B)
    assert seen(show(do.rename(START, FIRST, "Mine"), *grown))["Mine"] == [*A, 28, 29]
    assert seen(show(do.pin(START, [FIRST]), *grown))["auto 0"] == [*A]


def test_unpinning_releases_a_cluster_unless_it_was_edited():
    pinned = show(do.pin(START, START.groups))
    named = show(do.rename(pinned, pinned.groups[0], "Mine"))
    assert [(kept.name, kept.pinned) for kept in do.unpin(named, named.groups).kept] == [("Mine", False)]
    assert not do.release(named, named.groups)


def test_a_merge_keeps_the_typed_name_and_is_judged_anew():
    named = show(do.rename(START, THIRD, "Mine"))
    merged = show(do.merge(named, [named.groups[0], named.groups[2]]))
    assert seen(merged) == {"Mine": [*A, *C], "auto 10": [*B]}
    assert merged.groups[-1].sources == ("words",)


def test_a_split_stays_split():
    after = show(do.split(START, FIRST, [range(6), range(6, 10)]), range(20), C)
    assert sorted(seen(after).values()) == [[*range(6)], [*range(6, 10)], [*B], [*C]]


def test_moved_removed_and_gathered_images_stay_put():
    moved = show(do.move(START, [0, 29], SECOND))
    removed = show(do.remove(moved, [1, 10]))
    after = show(do.create(removed, [2, 20], "Pair"))
    assert seen(after) == {"auto 3": [*A[3:]], "auto 0": [0, *B[1:], 29], "Pair": [2, 20], "auto 21": [*C[1:]]}
    assert (after.set_aside.tolist(), after.unclustered.tolist()) == ([1, 10], [28])
    assert show(do.restore(after, [1])).set_aside.tolist() == [10]


def test_removing_from_one_of_two_clusters_leaves_the_other():
    sets = (range(12), B)
    overlapping = show(None, *sets)
    after = show(do.remove(overlapping, [11], overlapping.groups[0]), *sets)
    assert seen(after) == {"auto 0": [*range(11)], "auto 10": [*B]}
    assert seen(show(do.rename(overlapping, overlapping.groups[0], "Mine"), *sets))["auto 10"] == [*B]


def test_a_name_follows_its_cluster_however_much_it_grows():
    edits = do.rename(show(None, range(5), range(5, 10)), show(None, range(5)).groups[0], "Mine")
    edits = edits.with_notes(ARRIVED, dict.fromkeys(range(10, 30), 1))
    assert seen(show(edits, [*range(5), *range(10, 30)], range(5, 10)))["Mine"] == [*range(5), *range(10, 30)]
    assert seen(show(edits, range(30)))["Mine"] == [*range(5)]  # joined with images that it was once told from
    assert seen(show(edits, range(4), [4, *range(10, 30)]))["Mine"] == [*range(5)]  # one stray names nothing


def test_a_rename_under_a_focus_changes_only_a_name():
    edits, parts = do.rename(START, FIRST, "Whole"), (range(4), range(4, 13))
    images = np.arange(13, dtype=np.int32)
    inside = show(edits, *parts, focus=Focus(images, edits))
    named = do.rename(inside, inside.groups[1], "Part")
    assert seen(show(named)) == seen(show(edits))
    again = show(named, *parts, focus=Focus(images, named))
    assert seen(again) == {"auto 0": [*range(4)], "Part": [*range(4, 13)]}
    assert [kept.name for kept in do.rename(again, again.groups[1], "").kept] == ["Whole"]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_rename_among_overlapping_clusters_changes_only_a_name(position):
    sets = (range(12), range(4), range(8, 20))
    before = show(None, *sets)
    after = show(do.rename(before, before.groups[position], "Mine"), *sets)
    assert [group.members.tolist() for group in after.groups] == [[*each] for each in sets]
    assert after.labels.tolist() == before.labels.tolist()


def test_what_is_left_of_a_cluster_is_judged_anew():
    after = show(do.remove(START, range(7)))
    assert [(group.name, group.score, group.sources) for group in after.groups] == [
        ("auto 10", 9.0, ("hsv",)),
        ("auto 20", 9.0, ("hsv",)),
        ("auto 7", 4.0, ("words",)),
    ]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: do.merge(START, [FIRST]),
        lambda: do.split(START, FIRST, [A]),
        lambda: do.create(START, []),
        lambda: do.rename(START, FIRST, "x" * 201),
    ],
)
def test_impossible_edits_are_refused(attempt):
    with pytest.raises(UserError):
        attempt()


IMAGES = st.lists(st.integers(0, COUNT - 1), min_size=1, max_size=12, unique=True)
STEPS = st.tuples(st.sampled_from(["rename", "pin", "merge", "move", "create", "remove"]), IMAGES, st.integers(0, 9))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(STEPS, st.lists(IMAGES, min_size=2, max_size=4)), max_size=6))
def test_any_edits_over_any_clusters_give_a_consistent_view_and_can_be_undone(steps):
    edits = Edits()
    for (action, images, pick), sets in steps:
        before = show(edits, *sets)
        if len(before.groups) < 2:
            continue
        group, other = (before.groups[(pick + offset) % len(before.groups)] for offset in (0, 1))
        operation, *arguments = {
            "rename": (do.rename, group, "Mine"),
            "pin": (do.pin, [group]),
            "merge": (do.merge, [group, other]),
            "move": (do.move, images, group),
            "create": (do.create, images),
            "remove": (do.remove, images),
        }[action]
        edits = operation(before, *arguments)
        after = show(edits, *sets)
        for image in range(COUNT):
            homes = [position for position, each in enumerate(after.groups) if image in each.members]
            assert after.labels[image] in (homes or [-1])
            assert (image in after.unclustered) + (image in after.set_aside) == (not homes)
            if image in images and action in ("move", "create", "remove"):
                assert len(homes) == (action != "remove")
        assert all(len(set(each.members.tolist())) == len(each.members) > 0 for each in after.groups)
        undone = show(replay(edits, before.edits, Edits(edits.kept, edits.removed)), *sets)
        assert sorted(map(sorted, (g.members for g in undone.groups))) == sorted(
            map(sorted, (g.members for g in before.groups))
        )
