from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from msnn_gui.explore import names
from msnn_gui.explore.everyday import EVERYDAY
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress

SETS = [np.arange(start, start + 20, dtype=np.int32) for start in (0, 20, 40)]


@pytest.fixture
def namer_for(themed):
    def make(captions=("", "", ""), sources=("hsv",)):
        pictures = [replace(p, caption=captions[n // 20]) for n, p in enumerate(themed.collection.pictures)]
        collection = replace(themed.collection, pictures=tuple(pictures))
        return names.Namer(SimpleNamespace(collection=collection, sources=sources), themed.cache)

    return make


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
    assert [EVERYDAY.get(number) for number in (151, 268, 296, 291)] == ["dog", "dog", "polar bear", None]
