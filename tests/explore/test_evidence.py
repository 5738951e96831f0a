from types import SimpleNamespace

import numpy as np
import pytest

from msnn_gui.clustering.view import View
from msnn_gui.errors import UserError
from msnn_gui.explore.evidence import explain_cluster, explain_image
from msnn_gui.explore.odd_captions import odd_captions
from msnn_gui.explore.splitting import suggest_parts
from msnn_gui.progress import Progress

FORESTS = np.arange(20, 40, dtype=np.int32)


def test_a_cluster_is_explained_by_its_sources_words_and_colours(themed):
    story = explain_cluster(themed.analysis, themed.scores, themed.cache, FORESTS, ["hsv", "words"], Progress())
    assert story.summary == "These images are held together by colour and their captions."
    assert [(v.source, v.selected) for v in story.verdicts][2] == ("edges", False)
    assert story.verdicts[0].strength == "very strong" and story.verdicts[2].strength in ("weak", "like chance")
    assert (story.terms[0].word, story.terms[0].inside, story.terms[0].outside) == ("forest", 1, pytest.approx(1 / 3))
    assert "dawn" not in [term.word for term in story.terms]
    assert story.palette[0].name == "green"


def test_an_images_neighbours_are_marked_as_members_or_not(themed):
    (by_colour,) = explain_image(themed.analysis, 25, ["hsv"], FORESTS)
    assert 25 not in by_colour.images
    assert by_colour.inside.tolist() == [True] * 19 + [False]


def test_a_split_follows_the_weakest_seam(themed):
    parts = suggest_parts(themed.analysis, np.arange(8, 40, dtype=np.int32), ["hsv"])
    assert [part.tolist() for part in parts] == [[*range(20, 40)], [*range(8, 20)]]


def test_any_set_of_two_or_more_can_be_split(themed):
    for members in ([0, 59], [0, 21, 42], [0, 1, 2, 3]):
        parts = suggest_parts(themed.analysis, np.int32(members), ["words"])
        assert all(map(len, parts)) and sorted(np.concatenate(parts)) == members
    with pytest.raises(UserError):
        suggest_parts(themed.analysis, np.int32([0]))


def test_a_caption_unlike_those_of_the_lookalikes_is_odd(themed):
    meanings = np.eye(3, dtype=np.float32)[np.arange(60) // 20]
    meanings[5], meanings[6] = meanings[50], 0  # one is wrong, and one is missing
    analysis = SimpleNamespace(
        sources=("subject", "meaning"),
        view=lambda _: View(meanings, "cosine"),
        neighbours=lambda _: themed.analysis.neighbours("hsv"),
    )
    assert [images[0] for images in odd_captions(analysis, Progress(), themed.cache)] == [5]
    assert odd_captions(themed.analysis, Progress(), themed.cache) == []
