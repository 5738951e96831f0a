import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.review import labels
from msnn_gui.explore.review.labelling import labels_of, splits_of
from msnn_gui.progress import Progress


def blobs(count, kinds):
    random = np.random.default_rng(0)
    classes = random.integers(kinds, size=count)
    vectors = random.normal(size=(kinds, 24))[classes] + random.normal(0, 0.4, (count, 24))
    return labels.joined([vectors.astype(np.float32)], [1]), classes


def test_the_closed_form_is_a_fit_without_each_item():
    vectors, classes = blobs(30, 3)
    model, kernel = labels._LeaveOneOut(vectors, np.arange(30), Progress()), labels._kernel(vectors, vectors)
    scores = model.scores(model.fit(classes, 3), classes, np.arange(30))
    for item in range(30):
        rest = np.arange(30) != item
        weights = np.linalg.solve(kernel[rest][:, rest] + labels.RIDGE * np.eye(29), np.eye(3)[classes[rest]])
        assert np.allclose(scores[item], kernel[item, rest] @ weights, atol=5e-3)


@pytest.mark.parametrize("landmarks", [60, 1000])
def test_changed_labels_are_doubted_and_right_ones_are_not(monkeypatch, landmarks):
    monkeypatch.setattr(labels, "LANDMARKS", landmarks)
    vectors, classes = blobs(300, 5)
    assert labels.label_doubts(vectors, classes, Progress())[0].max() < 0.5
    changed = np.arange(300) % 23 == 0
    doubts, suggestions, _ = labels.label_doubts(vectors, (classes + changed) % 5, Progress())
    assert ((doubts > 0.5) == changed).all() and (suggestions == classes)[changed].all()


@pytest.mark.parametrize(
    ("folders", "classes", "splits"),
    [
        (["train/cat", "val/dog"], {"cat", "dog"}, {"train", "validation"}),
        (["cat/Training", "dog/test2017"], {"cat", "dog"}, {"train", "test"}),
        (["bus", "train"], {"bus", "train"}, None),
        (["test/bus", "train/train"], {"bus", "train"}, {"train", "test"}),
        (["2023/05", "2024-06-01 Rome", "DCIM/100APPLE"], None, None),
    ],
)
def test_what_folders_are_taken_to_mean(tmp_path, folders, classes, splits):
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)
        for number in range(4):
            Image.new("RGB", (4, 4)).save(tmp_path / folder / f"{number}.png")
    collection = open_collection(tmp_path, Cache(), Progress())
    found = [each and set(each.values) for each in (labels_of(collection), splits_of(collection))]
    assert found == [classes, splits]
