import shutil

import numpy as np
import pytest
from PIL import Image

from msnn_gui.clustering.view import View
from msnn_gui.errors import UserError
from msnn_gui.explore.names import Namer
from msnn_gui.explore.odd_captions import odd_captions
from msnn_gui.explore.search import Searcher
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder
from msnn_gui.workspace.api import Workspace

CAPTIONS = ["Two dogs at the café", "A black dog", "A puppy", "A doghouse", "东京的猫", "", "C++ in Carolina"]
FILES = [f"Trip/{n}.jpg" for n in range(5)] + ["redHorses01.jpg", "IMG_2041.jpg"]
SHOWN = ["bus"] * 6 + ["red bus"] * 6 + ["owl"] * 6 + ["tulip"] * 6


def found(analysis, query, **examples):
    return Searcher(analysis).text(query, Progress(), **examples).images.tolist()


@pytest.mark.parametrize(
    ("query", "images"),
    [
        ("DOG", [0, 1]),
        ("the black dogs", [1]),
        ("dog -black", [0]),
        ('dog -"black dog"', [0]),
        ("-trip", [5, 6]),
        ("cafe", [0]),
        ("dogh", [3]),
        ("carol", [6]),
        ("car", []),
        ("东京", [4]),
        ("猫", [4]),
        ("horse", [5]),
        ("trip puppy", [2]),
        ("trip/4", [4]),
        ("img_20", [6]),
        ("zebra", []),
        ("*", []),
        (" ", []),
    ],
)
def test_words_and_paths(imagined, query, images):
    assert found(imagined(captions=CAPTIONS, files=FILES), query) == images


def test_images_of_like_meaning_follow_those_with_the_word(imagined):
    meanings = View(np.float32([[1, 1], [1, 0], [1, 0.9], [0, 1], [0, 1], [0, 0], [0, 1]]), "cosine")
    analysis = imagined(captions=CAPTIONS)
    analysis.sources, analysis.view, analysis.query = (
        ("meaning",),
        lambda _: meanings,
        lambda *_, **__: meanings.take([1]),
    )
    assert found(analysis, "dog") == [1, 0, 2]


def test_results_end_where_relevance_does(imagined):
    search = Searcher(imagined(SHOWN))
    assert search.text("owl", Progress()).images.tolist() == list(range(12, 18))
    absent = search.text("submarine", Progress())
    assert (len(absent.images), len(absent.best(10)), len(absent.best(99))) == (0, 10, 24)


def test_a_broad_word_finds_its_kinds(imagined):
    assert set(Searcher(imagined(SHOWN)).text("bird", Progress()).best(6)) == set(range(12, 18))


def test_the_pictures_are_not_asked_about_a_file_name(imagined):
    analysis = imagined(SHOWN)
    analysis.query = lambda *_, **__: pytest.fail("a file's name was taken for a description")
    assert (found(analysis, "17.jpg"), found(analysis, "IMG_0042"), found(analysis, "1943")) == ([17], [], [])


def test_a_caption_vouches_for_pictures_that_are_too_faint_alone(imagined):
    shown = ["owl"] * 6 + ["tulip"] * 6
    for captions, expected in (([""] * 12, 0), (["owl"] + [""] * 11, 6)):
        analysis = imagined(shown, captions)
        analysis.view("concept").rows[:] *= 0.62
        assert len(found(analysis, "owl")) == expected


def test_picture_and_caption_make_one_ranking(imagined):
    analysis = imagined(["tulip", "tulip", "car", "car"], ["Carolina", "Seen from the car", "", "Our car"])
    assert found(analysis, "car") == [3, 2, 1]


def test_a_word_is_left_out_by_the_pictures_alone(imagined):
    assert len(found(imagined(SHOWN), "bus")) == 12
    assert found(imagined(SHOWN), "bus -red") == list(range(6))


def test_more_and_less_like_this(imagined):
    analysis = imagined(SHOWN)
    assert found(analysis, "bus", more=[8])[:6] == [8, 6, 7, 9, 10, 11]
    assert found(analysis, "bus", less=[8]) == list(range(6))


def test_an_early_search_says_that_it_will_improve(imagined):
    analysis = imagined(SHOWN)
    assert not Searcher(analysis).text("owl", Progress()).improving
    analysis.estimated = ("concept",)
    assert Searcher(analysis).text("owl", Progress()).improving


def test_similar_images_depend_on_the_sources(themed):
    search = Searcher(themed.analysis)
    by_colour, by_words = (search.similar([24], [source]).images for source in ("hsv", "words"))
    assert by_colour[0] == 24 and len(by_colour) > 10 and set(by_colour) <= set(range(20, 40))
    assert set(by_words[:10]) == set(range(20, 40, 2))


def test_a_file_from_outside_finds_its_like(themed, tmp_path):
    search, path = Searcher(themed.analysis), tmp_path / "outside.png"
    Image.open(themed.collection.folder / "o07.png").save(path, optimize=True)
    assert search.like_file(path, Progress()).images[0] == 47
    with pytest.raises(UserError, match="visual source"):
        search.like_file(path, Progress(), ["words"])


def test_a_caption_that_misses_its_own_picture_is_odd_though_its_lookalikes_share_it(imagined):
    analysis = imagined(["bus"] * 6 + ["owl"] * 6 + ["tulip"] * 6, ["bus"] * 6 + ["owl"] * 12)
    analysis.sources = ("words", "concept")
    analysis.neighbours = lambda _: np.arange(18)[:, None] // 6 * 6 + (np.arange(18)[:, None] + np.arange(6)) % 6
    odd = odd_captions(analysis, Progress(), analysis.store.cache)
    assert {images[0] for images in odd} == set(range(12, 18))


def test_the_model_finds_pictures_in_three_languages_and_names_them(tmp_path):
    for number, name in enumerate(("aircraft3", "grapes", "headphones", "strawberry_4")):
        shutil.copy(sample_folder() / f"{name}.webp", tmp_path / f"{number}.webp")
    workspace = Workspace(tmp_path, sources=["concept"])
    if "concept" not in workspace.result("analysis").analysis.sources:
        pytest.skip("the model is not on this computer")
    best = [workspace.search(query, 1)[0][0] for query in ("an aeroplane", "Kopfhörer", "une fraise")]
    assert best == ["0.webp", "2.webp", "3.webp"]
    assert workspace.search("a giraffe in the snow") == []
    result = workspace.result("analysis")
    assert Namer(result.analysis, result.cache)([np.int32([2]), np.int32([3])]) == ["Headphones", "Strawberries"]
