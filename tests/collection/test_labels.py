import pytest

from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.errors import UserError


def labels(folder, text):
    return read_labels(folder.write("../labels.csv", text), folder.images("a.jpg", "b.jpg", "c.jpg").open())


@pytest.mark.parametrize(
    "text",
    [
        "file,label\na.jpg,Cat\nc.jpg,cat \nz.jpg,dog",
        "a.jpg;Cat\nc.jpg;Cat",
        "Mine\n\nNote\tClass\tImage\nx\tCat\ta\ny\tCat\tc",
    ],
)
def test_labels_are_read_for_some_images(folder, text):
    assert labels(folder, text) == ["Cat", "", "Cat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\nz.jpg,cat", "no row names an image"),
        ("file,label\na.jpg,cat\na.jpg,dog", "both 'cat' and 'dog'"),
        ("file,kind,size\na.jpg,cat,big", "kind, size"),
        ("a.jpg\nb.jpg", "no labels"),
    ],
)
def test_unusable_labels_are_explained(folder, text, message):
    with pytest.raises(UserError, match=message):
        labels(folder, text)
