from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from msnn_gui.collection.cache import Cache
from msnn_gui.explore import names
from msnn_gui.explore.everyday import EVERYDAY
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress

SETS = [np.arange(start, start + 20, dtype=np.int32) for start in (0, 20, 40)]


@pytest.fixture
def namer_for(themed):
    cache = Cache()  # not the shared one, where one test's guesses would reach the next

    def make(captions=("", "", ""), sources=("hsv",)):
        pictures = [replace(p, caption=captions[n // 20]) for n, p in enumerate(themed.collection.pictures)]
        collection = replace(themed.collection, pictures=tuple(pictures))
        return names.Namer(SimpleNamespace(collection=collection, sources=sources), cache)

    yield make
    cache.close()


@pytest.mark.parametrize(
    ("captions", "expected"),
    [
        (["A photo of the dogs", "A photo of a polar bear", "A photo of two cats"], ["Dogs", "Polar bear", "Cats"]),
        (["sky, sun", "sky, boat", "sky, Straße"], ["Sun", "Boat", "Strasse"]),
        (["собака", "熊猫", "富士山"], ["Собака", "熊猫", "富士山"]),
    ],
)
def test_captions_give_the_words_that_set_a_cluster_apart(namer_for, captions, expected):
    assert namer_for(captions)(SETS) == expected


def test_names_differ_from_each_other_and_from_typed_ones(namer_for):
    assert namer_for(["dog", "dog", "cat"])(SETS, taken=["CAT"]) == ["Dog", "Dog 2", "Cat 2"]


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("a woman, a woman and women", "Woman"),
        ("a plane is an airplane or a plane", "Plane"),
        ("white, white, swan", "Swan, white"),
    ],
)
def test_a_name_says_a_thing_once_and_before_its_colour(namer_for, caption, expected):
    assert namer_for([caption, "tree", "lake"])(SETS)[0] == expected


def test_a_second_word_that_makes_a_phrase_is_put_in_its_order(themed):
    captions = ["in a living room"] * 13 + ["in a room"] * 7 + ["in a field"] * 40
    pictures = tuple(replace(p, caption=text) for p, text in zip(themed.collection.pictures, captions, strict=True))
    analysis = SimpleNamespace(collection=replace(themed.collection, pictures=pictures), sources=())
    assert names.Namer(analysis, themed.cache)(SETS[:1]) == ["Living room"]


def test_the_same_words_in_another_order_are_not_another_name(namer_for):
    assert namer_for(["bird, nest", "tree", "lake"])(SETS, taken=["Nests, bird"])[0] == "Bird, nest 2"


def test_pictures_tell_apart_clusters_with_the_same_captions(namer_for):
    namer = namer_for(["dog", "dog", "cat"])
    namer.study(SETS, Progress())
    assert namer(SETS) == ["Dog", "Dog, green", "Cat"]


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ({309: 0.2, 738: 0.2, 883: 0.2}, "Flowers"),  # bee, pot, vase
        ({705: 0.6, 466: 0.3}, "Train"),  # passenger car, bullet train
        ({705: 0.6, 874: 0.3}, "Bus"),
        ({281: 0.5, 160: 0.4}, "Cat and dog"),
        ({366: 0.5, 643: 0.35}, "People"),  # gorilla, mask
        ({366: 0.95}, "Ape"),
    ],
)
def test_unsure_guesses_add_up_to_a_name(namer_for, monkeypatch, seen, expected):
    result = np.zeros(1000, np.float32)
    result[list(seen)] = list(seen.values())
    classifier = SimpleNamespace(labels=[f"class {n}" for n in range(1000)], probabilities=lambda _: result)
    monkeypatch.setattr(names, "_load_classifier", lambda _: classifier)
    namer = namer_for(sources=("subject",))
    namer.study(SETS[:1], Progress())
    assert namer(SETS[:1]) == [expected]


def test_colours_name_what_captions_do_not(namer_for):
    namer = namer_for(["", "tree", ""])
    assert namer.study(SETS, Progress())
    assert namer(SETS) == ["Red", "Tree", "Blue"]
    assert not namer.study(SETS, Progress())


def test_the_classifier_is_used_only_when_confident_and_only_once_for_an_image(namer_for, monkeypatch):
    def probabilities(pixels):
        result = np.full(1000, 0.0001, np.float32)
        if pixels[..., 0].mean() > 150:
            result[[160, 170, 180]] = 0.25  # unsure of the breed, and sure of a dog
        return result

    classifier = SimpleNamespace(labels=[f"class {n}" for n in range(1000)], probabilities=probabilities)
    for load in (lambda _: classifier, lambda _: pytest.fail("the guesses are in the cache")):
        monkeypatch.setattr(names, "_load_classifier", load)
        namer = namer_for(sources=("subject",))
        namer.study(SETS, Progress())
        assert namer(SETS) == ["Dog", "Green", "Blue"]


def test_a_missing_classifier_is_asked_for_once(namer_for, monkeypatch):
    attempts = []

    def offline(_):
        attempts.append(1)
        raise Unavailable("offline")

    monkeypatch.setattr(names, "_load_classifier", offline)
    namer = namer_for(sources=("subject",))
    for members in SETS:
        namer.study([members[-3:]], Progress())
    assert (namer([SETS[2][-3:]]), len(attempts)) == (["Blue"], 1)


def test_everyday_words_cover_ranges_and_phrases():
    assert [EVERYDAY.get(number) for number in (151, 268, 296, 291)] == [["dog"], ["dog"], ["polar bear"], None]
