import re

import numpy as np
import pytest

from msnn_gui.explore.names import Namer
from msnn_gui.explore.naming.from_pictures import is_people
from msnn_gui.explore.vocabulary import parse, stored_vectors, vocabulary

SETS = [np.arange(start, start + 20, dtype=np.int32) for start in (0, 20, 40)]


@pytest.fixture
def namer_for(imagined):
    """Each of the three sets is given by one text, or by several that its images take in turn."""

    def spread(groups):
        groups = [[each] if isinstance(each, str) else each for each in groups]
        return [texts[n % len(texts)] for texts in groups for n in range(20)]

    def make(captions=(), shown=()):
        analysis = imagined(spread(shown), spread(captions))
        return Namer(analysis, analysis.store.cache)

    return make


@pytest.mark.parametrize(
    ("captions", "expected"),
    [
        (["A photo of the dogs", "A photo of a polar bear", "A photo of two cats"], ["Dogs", "Polar bear", "Cats"]),
        (["sky, sun", "sky, boat", "sky, Straße"], ["Sun", "Boat", "Straße"]),
        (["собака", "熊猫", "富士山"], ["Собака", "熊猫", "富士山"]),
        (["Ein Hund und der Hund", "Die Katze ist da, die Katze", "Im Wald"], ["Hund", "Katze, da", "Wald"]),
        (["Sous le pont", "Il y a un chat, un chat", "Près de la mer"], ["Pont", "Chat", "Mer"]),
        (["Prunus persica", "A hot-dog", "At Key West"], ["Prunus persica", "Hot-dog", "Key West"]),
        (["a van", "a hat", "a pie"], ["Van", "Hat", "Pie"]),
        (["a plane is an airplane or a plane", "a white swan", "black and brown"], ["Plane", "White swan", ""]),
        ([["in a living room"] * 2 + ["in a room"], "in a field", "in a field"], ["Living room", "Field", "Field 2"]),
    ],
)
def test_captions_give_the_words_that_set_a_cluster_apart(namer_for, captions, expected):
    assert namer_for(captions)(SETS) == expected


@pytest.mark.parametrize(
    "captions",
    [
        ["Studio Northlight"] * 3,
        [["Studio Northlight", "", ""]] * 3,
        ["© 2019 J. Northlight", "Photo by Southwind", "Copyright Eastgate, all rights reserved"],
    ],
)
def test_a_credit_names_nothing(namer_for, captions):
    namer = namer_for(captions)
    assert namer([*SETS, np.arange(60, dtype=np.int32), SETS[0][:7:3]]) == [""] * 5


def test_the_rest_of_a_credited_caption_counts(namer_for):
    assert namer_for(["Herons. Photo: Northlight", "Tractor (© Southwind)", "Lake"])(SETS) == [
        "Herons",
        "Tractor",
        "Lake",
    ]


def test_names_differ_from_each_other_and_from_typed_ones(namer_for):
    assert namer_for(["dog", "dog", "bird, nest"])(SETS, ["Nests, bird"]) == ["Dog", "Dog 2", "Bird, nest 2"]


def test_pictures_get_the_narrowest_word_that_covers_them(namer_for):
    mixture = ["elephant", "owl", "snake", "bee", "shark"]
    namer = namer_for(shown=["tulip", ["beagle", "poodle", "husky", "pug", "collie"], mixture])
    assert namer(SETS) == ["Tulips", "Dogs", "Animals"]


def test_pictures_with_nothing_in_common_get_no_name(namer_for):
    assert namer_for(shown=[["tulip", "bus", "owl", "pizza", "sofa"], "bus", "owl"])(SETS[:1]) == [""]


def test_siblings_are_told_apart(namer_for):
    namer = namer_for(shown=["bus", "red bus", "bus + {} at night"])
    assert namer(SETS) == ["Buses", "Red buses", "Buses at night"]


def test_a_setting_a_kind_of_picture_or_a_number_of_people_may_be_the_name(namer_for):
    things = ["tulip", "bus", "owl", "pizza", "sofa"]
    shown = [[f"{thing} + {how}" for thing in things] for how in ("{} at night", "cartoons of {}")]
    assert namer_for(shown=[*shown, "a man + crowds"])(SETS) == ["Pictures at night", "Cartoons", "Crowds"]


def test_words_that_stand_together_in_a_cluster_are_a_phrase(namer_for):
    plums = ["a Prunus domestica"] * 10 + ["a Prunus"] * 10
    namer = namer_for([plums, ["a Prunus", "a pear"], "a Malus domestica"])
    assert namer([SETS[0][:10]]) == ["Prunus domestica"]


def test_captions_win_only_where_they_describe_the_group(namer_for):
    namer = namer_for(["Rex", ["Tuesday", "x", "x", "x"], "Rex"], ["beagle", "tulip", "owl"])
    assert namer(SETS) == ["Rex", "Tulips", "Owls"]
    assert namer(SETS[1:2], sources=[["words"]]) == ["Tuesday"]


def test_a_word_that_captions_and_pictures_agree_on_stands_alone(namer_for):
    namer = namer_for(["owl, perched", "Europe, flag", "tulip"], ["owl", "flag", "tulip"])
    assert namer(SETS) == ["Owls", "Europe, flag", "Tulips"]
    assert namer_for(["card, ornamental", "owl", "bus"], ["playing cards", "owl", "bus"])(SETS)[0] == "Playing cards"


def test_a_name_does_not_depend_on_what_was_named_before(namer_for):
    shown = ["bus", "red bus", "owl"]
    namer = namer_for(shown=shown)
    namer([np.arange(40, dtype=np.int32), SETS[1][:5]], ["Owls"])
    assert [len(each) for each in namer.unknown([SETS[1][:5], SETS[2]])] == [20]
    assert namer(SETS) == namer_for(shown=shown)(SETS)


@pytest.mark.parametrize(
    ("caption", "shown"),
    [
        ("black woman", "a woman + black {}"),
        ("Muslime, Inder", "people praying"),
        ("", ["gorilla", "gorilla", "gorilla", "people of Africa"]),
        ("fat man", ""),
    ],
)
def test_people_get_neutral_names(namer_for, caption, shown):
    namer = namer_for([caption, "tree", "lake"], [shown, "tree", "lake"] if shown else ())
    assert namer(SETS[:1])[0] in ("People", "Portraits")
    assert not re.search("black|brown|white|musl|inder|gorilla|ape|fat", namer(SETS[:1], namer(SETS[:1]))[0].lower())


def test_no_word_for_people_tells_what_they_look_like():
    shown = [word.plural for number, word in enumerate(vocabulary().words) if word.is_shown and is_people(number)]
    barred = r"\b(wo)?m[ae]n\b|girl|boy|\bold|young|black\b|white|africa|asia|trib|monk|priest|nude|pray"
    assert len(shown) > 100 and not [name for name in shown if re.search(barred, name.lower())]


def test_colour_names_only_what_colour_alone_holds(themed, monkeypatch):
    monkeypatch.setattr("msnn_gui.explore.naming.from_captions.worded", lambda *_: ([], 0))
    namer = Namer(themed.analysis, themed.cache)
    assert namer(SETS, sources=[["hsv"]] * 3) == ["Warm colours", "Shades of green", "Shades of blue"]
    assert namer(SETS, sources=[["edges"], ["subject", "hsv"], []]) == ["", "", ""]


def test_the_list_of_words_is_read_with_its_plurals_and_senses():
    words = parse("bird: goose/geese, crane (bird), =a flock\ncrane: ~egg white, finch")
    assert [(word.plural, word.prompt, word.broader) for word in words if word.is_shown] == [
        ("birds", "a bird", -1),
        ("geese", "a goose", 0),
        ("cranes", "a crane (bird)", 0),
        ("egg white", "egg white", 2),
        ("finches", "a finch", 2),
    ]


def test_every_word_has_its_vector():
    assert {word.prompt for word in vocabulary().words} <= set(stored_vectors())
