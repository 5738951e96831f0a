import pytest

from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.view import View
from msnn_gui.sources.terms import terms
from msnn_gui.sources.words import CaptionIndex


@pytest.mark.parametrize(
    "captions",
    [
        ("Two puppies on the boxes", "A PUPPY in a box", "The sea on a calm day"),
        ("公园里的小狗在跑", "一只小狗睡觉", "海边日落"),
        ("แมวดำนอนบนโซฟา", "ลูกแมวเล่น", "ภูเขาสูง"),
        ("काली बिल्ली", "बिल्ली सोती", "बाल कल"),
        ("Ein Café, STRASSE", "cafe\u0301 straße", "Berge"),
    ],
)
def test_captions_that_share_a_word_are_neighbours_in_any_script(captions):
    index = CaptionIndex([*captions, "", ""])
    lists = nearest(View(index.weights(index.counts), "cosine"), 3)
    assert lists[:, 1:].tolist() == [[1, -1], [0, -1], [-1, -1], [-1, -1], [-1, -1]]


@pytest.mark.parametrize("pair", ["bus buses", "horse horses", "house houses", "glass glasses", "beach beaches"])
def test_a_plural_is_its_singular(pair):
    assert len(set(terms(pair))) == 1
