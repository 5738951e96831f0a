import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.context_pipeline import discover
from msnn_gui.errors import UserError
from msnn_gui.explore.parts.asking import Question, answer, read_question
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.explore.parts.map import draw_map
from msnn_gui.explore.parts.naming import name_features
from msnn_gui.explore.parts.words import broad_words, part_prompts, part_words
from msnn_gui.explore.vocabulary import stored_vectors
from msnn_gui.progress import Progress
from tests.contexts.scenery import WORDS, add_stray, landscape, make_folder, opened, truth, use_model


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    add_stray(folder := make_folder(tmp_path_factory.mktemp("landscapes")))
    store = Cache(tmp_path_factory.mktemp("cache"))
    with pytest.MonkeyPatch.context() as patch:
        use_model(patch)
        yield discover(open_collection(folder, store, Progress()), store, [""] * 37)
    store.close()


def scenes(found, images):
    return sorted({truth(found.regions.collection)[image] for image in images})


def test_every_word_has_a_vector_and_one_meaning():
    assert len(set(part_prompts())) == len(part_prompts()) and set(part_prompts()) <= set(stored_vectors())
    assert set().union(*broad_words().values()) <= set(part_words())


def test_features_of_one_name_are_one_part(found):
    parts = found.parts
    assert len(parts.of_features) > len(parts) == 7 and (parts.names[0], parts.counts[0]) == ("sky", 37)
    for image, scene in enumerate(truth(found.regions.collection)):
        assert {parts.name(r) for r in found.regions.of(image)} == {"sky", *WORDS.get(scene, ("grass", "car"))}


def test_without_the_model_names_are_plain_descriptions(found):
    naming = name_features(found.regions, Progress(), use_model=False)
    assert not naming.by_model and {"smooth blue at the top", "smooth red"} <= {
        n.removesuffix(" at the bottom") for n in naming.names
    }
    assert scenes(found, answer(read_question("smooth blue at the top", Parts(naming)), Parts(naming)))[0] == "beach"


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("sheep + grass", Question(("sheep", "grass")), ["meadow"]),
        ("Clouds without cars or parasols", Question(("sky",), ("car", "umbrella")), ["meadow"]),
        ("a car on the lawn", Question(("car", "grass")), ["stray.png"]),
        ("-road, -grass", Question((), ("road", "grass")), ["beach"]),
        ("animals, no vehicle", Question(("animal",), ("vehicle",)), ["meadow"]),
        ("sky+horse", Question(("sky", "horse")), []),
    ],
)
def test_asking(found, text, question, expected):
    assert read_question(text, found.parts) == read_question(str(question), found.parts) == question
    assert scenes(found, answer(question, found.parts)) == expected


@pytest.mark.parametrize(("text", "cause"), [("sky + gras", "“gras”. Try “grass”"), ("+", "Name some parts")])
def test_a_question_that_cannot_be_read_says_why(found, text, cause):
    with pytest.raises(UserError, match=cause):
        read_question(text, found.parts)


def test_renaming_joins_parts_and_keeps_the_old_words(found):
    parts = Parts(found.parts.naming, {"sand": "Ground (no sky) +", "grass": "Ground (no sky) +"})
    assert len(parts) == 6 and parts.given_names(parts.holding({"sand"})) == {"sand", "grass"}
    assert read_question("lawn", parts) == read_question("ground (no sky) +", parts) == Question(("Ground (no sky) +",))


def test_telling_parts_and_company(found):
    parts = found.parts
    first, *_, last = parts.telling(np.arange(12), 5)
    assert parts.names[first.part] in ("sand", "umbrella") and first[1:] == (1, 12 / 37) and last == (0, 1, 1)
    assert parts.spelt(parts.company(parts.names.index("sheep"), 3)) == "grass · sky"


def test_the_map_links_parts_that_go_together_and_keeps_them_near(found):
    drawn, number = draw_map(found.parts, found.settings), found.parts.names.index
    assert len(set(drawn.places.values())) == 7
    assert drawn.links[number("sheep"), number("grass")] == 1 and (number("sheep"), number("sand")) not in drawn.links
    gaps = {
        (a, b): np.hypot(*np.subtract(p, q)) for a, p in drawn.places.items() for b, q in drawn.places.items() if a != b
    }
    assert np.mean([gaps[link] for link in drawn.links]) < 0.85 * np.mean(list(gaps.values()))


def test_a_car_in_a_meadow_is_most_out_of_place(found):
    oddest = found.oddness().argmax()
    assert (found.regions.picture(oddest).file, found.parts.name(oddest)) == ("stray.png", "car")


def test_a_blank_ground_is_background_whatever_its_outline(tmp_path, monkeypatch):
    use_model(monkeypatch)
    for seed in range(4):
        pixels, pieces = landscape("street", seed)
        pixels[pieces != 2] = 255
        Image.fromarray(pixels).save(tmp_path / f"{seed}.png")
    found = discover(*opened(tmp_path), [""] * 4)
    assert {found.parts.name(largest) for largest in found.regions.starts[:-1]} == {"background"}
    assert "car" in found.names[0] and "background" not in found.names[0]
