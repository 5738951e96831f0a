from types import SimpleNamespace

import pytest

from msnn_gui.sources.meaning import EXTRACTOR

ENGLISH = ["A dog on the lawn", "Sunset over Zürich", "La Paz at night", "horse, meadow", "Two men", "A red bus"]


@pytest.mark.parametrize(
    ("captions", "models"),
    [
        (ENGLISH, ["meaning"]),
        ([*ENGLISH, "In a café"], ["meaning"]),
        (["Ein Hund auf der Wiese", "Zwei Pferde", "Kinder mit Ball"], ["multilingual", "meaning"]),
        (["un chien dans le jardin", *ENGLISH[:2]], ["multilingual", "meaning"]),
        (["公园里的小狗", "Собака"], ["multilingual"]),
        (["1234", ""], []),
    ],
)
def test_the_model_suits_the_captions_language(captions, models):
    collection = SimpleNamespace(pictures=[SimpleNamespace(caption=caption) for caption in captions])
    assert [choice.model for choice in EXTRACTOR.choices(collection)] == models
