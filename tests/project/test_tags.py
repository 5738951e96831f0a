"""Tags, stars and corrected captions: the operations, and the guarantees that they share with other edits."""

from dataclasses import replace
from pathlib import Path

import pytest

from msnn_gui.collection.fields.table import Field, FieldTable
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.project import captions
from msnn_gui.project.edits import Edits
from msnn_gui.project.project import Project
from msnn_gui.project.tags import importing
from msnn_gui.project.tags import operations as do
from msnn_gui.project.tags.paths import meant_by
from msnn_gui.project.tags.stars import set_stars, stars_of

PICTURES = tuple(Picture(f"{number}.jpg", f"digest{number}", 4, 3, "A cat, a Catamaran") for number in range(6))
START = do.add(Edits(), {"Animals/Horses": [0, 1], " animals / Dogs ": [2], "Trips/Kenya": [0, 2]})


def seen(edits):
    return {path: sorted(tag.images.tolist()) for path, tag in edits.tags.items() if len(tag.images)}


def having(*fields):
    return Collection(
        Path(), PICTURES, fields=FieldTable(Field.of(name, kind, 6, given) for name, kind, given in fields)
    )


def test_tags_nest_ignore_case_and_take_free_keys():
    assert START.tags_of(0) == ["Animals/Horses", "Trips/Kenya"]
    assert sorted(START.tagged("Animals")) == [0, 1, 2]
    assert {path: tag.key for path, tag in START.tags.items() if tag.key} == dict(
        zip(seen(START), (1, 2, 3), strict=True)
    )
    assert [tag.key for tag in do.set_key(START, "Trips/Kenya", 1).tags.values()] == [0, 0, 2, 0, 1]
    assert meant_by("horses, Trips/Peru,", START.tags) == ["Animals/Horses", "Trips/Peru"]
    assert meant_by("paris, france", ["Places/Paris, France"]) == ["Places/Paris, France"]


@pytest.mark.parametrize(
    ("path", "new", "expected"),
    [
        ("Animals", "ANIMALS", {"ANIMALS/Horses": [0, 1], "ANIMALS/Dogs": [2], "Trips/Kenya": [0, 2]}),
        ("Trips", "animals/Seen", {"Animals/Horses": [0, 1], "Animals/Dogs": [2], "Animals/Seen/Kenya": [0, 2]}),
        ("Animals/Dogs", "animals/horses", {"Animals/Horses": [0, 1, 2], "Trips/Kenya": [0, 2]}),
        ("Animals/Dogs", "Animals", {"Animals/Horses": [0, 1], "Animals": [2], "Trips/Kenya": [0, 2]}),
    ],
)
def test_renaming_also_moves_and_merges(path, new, expected):
    assert seen(do.rename(START, path, new)) == expected


def test_exclusive_siblings_displace_each_other_and_nothing_else():
    edits = do.add(do.set_exclusive(START, "Animals", True), {"Animals/Cats/Lions": [0], "Animals/Dogs": [1]})
    assert seen(edits) == {"Animals/Cats/Lions": [0], "Animals/Dogs": [1, 2], "Trips/Kenya": [0, 2]}
    assert do.rename(edits, "Animals/Dogs", "Animals/Hounds").tags["Animals/Hounds"].exclusive
    assert seen(do.rename(edits, "Trips/Kenya", "Animals/Kenya"))["Animals/Kenya"] == [0, 2]


def test_a_rejection_takes_the_tag_away_until_it_is_given_again():
    edits = do.reject(START, "Animals/Horses", [1, 4])
    assert (seen(edits)["Animals/Horses"], edits.tags["Animals/Horses"].rejected.tolist()) == ([0], [1, 4])
    assert do.add(edits, {"Animals/Horses": [4]}).tags["Animals/Horses"].rejected.tolist() == [1]


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: do.add(START, {" / ": [0]}),
        lambda: do.add(START, {"x" * 201: [0]}),
        lambda: do.rename(START, "Animals", "animals/Horses/All"),
        lambda: do.delete(START, "Plants"),
        lambda: do.set_exclusive(START, "", True),
        lambda: set_stars(START, [0], 6),
        lambda: importing.from_field(having(("folder", "text", {0: ""})), "folder"),
    ],
)
def test_impossible_edits_are_refused(attempt):
    with pytest.raises(UserError):
        attempt()


def test_keywords_and_subfolders_are_taken_in_with_their_levels():
    collection = having(
        ("keywords", "list", {0: ["Animals", "horses", "AC/DC"], 1: ["Horses"]}),
        ("keyword paths", "list", {0: ["Animals|Horses"]}),
        ("folder", "text", {0: "", 1: "2024/Kenya"}),
    )
    assert importing.from_field(collection, "keywords") == {"Animals/Horses": [0], "AC∕DC": [0], "Horses": [1]}
    assert importing.from_field(collection, "folder", "Albums") == {"Albums/2024/Kenya": [1]}


def test_stars_lie_over_the_files_ratings():
    collection = having(("rating", "number", {0: 4.0, 1: 2.0, 2: -1.0}))
    assert stars_of(collection, set_stars(set_stars(START, [1], 0), [3], 5)).tolist() == [4, 0, 0, 5, 0, 0]
    assert not stars_of(having(("rating", "number", {0: 4.0, 1: 87.0})), START).any()


def test_find_and_replace_takes_plain_text():
    collection = having()
    assert captions.replaced(collection, [1], "cat", r"d\1g") == {1: r"A d\1g, a d\1gamaran"}
    assert captions.replaced(collection, [1], "CAT", "dog", whole_words=True) == {1: "A dog, a Catamaran"}
    assert captions.replaced(collection, [1], "c.t", "") == captions.replaced(collection, [1], "CAT", "", True) == {}


def change(project, operation, *arguments):
    project.apply("Edit", operation(project.edits, *arguments))
    assert project.flush()
    return project


def test_a_missing_file_finds_its_tags_where_they_went(tmp_path):
    whole, part = Collection(tmp_path, PICTURES), Collection(tmp_path, PICTURES[1:])
    change(change(Project(whole), lambda _: START), captions.correct, {0: "Mine"})
    project = Project(part)
    assert (seen(project.edits)["Animals/Horses"], project.edits.notes) == ([0], {})
    change(change(project, do.rename, "Animals", "Beasts"), do.delete, "Trips")
    assert seen(Project(whole).edits) == {"Beasts/Horses": [0, 1], "Beasts/Dogs": [2]}
    assert Project(whole).edits.notes == {"caption": {0: "Mine"}}


def test_two_windows_join_their_tags_notes_and_settings(tmp_path):
    collection = Collection(tmp_path, PICTURES)
    change(Project(collection), lambda _: START)
    one, other = Project(collection), Project(collection)
    one.remember(replace(one.settings, theta=0.3))
    change(change(change(one, do.add, {"Animals/Dogs": [3]}), set_stars, [0], 2), do.delete, "Trips")
    other.remember(other.settings.with_extra("tab", 1))
    change(change(other, do.reject, "Animals/Dogs", [2]), set_stars, [1], 4)
    one.undo()
    one.flush()
    project = Project(collection)
    assert seen(project.edits) == seen(one.edits) == seen(START) | {"Animals/Dogs": [3]}
    assert project.edits.notes == {"stars": {0: 2, 1: 4}}
    assert (project.settings.theta, project.settings.extra) == (0.3, {"tab": 1})
