import numpy as np
import pytest

from msnn_gui.collection.model import Collection, Picture
from msnn_gui.errors import UserError
from msnn_gui.sources.custom import read_vectors


@pytest.fixture
def collection(tmp_path):
    return Collection(tmp_path, tuple(Picture(file, file, 1, 1) for file in ("a.jpg", "b.jpg", "sub/c.jpg")))


def write(path, content):
    if isinstance(content, dict):
        np.savez(path, **content)
    elif isinstance(content, np.ndarray):
        np.save(path, content)
    else:
        path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.npy", np.array([[0, 1], [np.nan, np.nan], [2.5, 7]])),
        ("v.npy", np.array([("sub/c.jpg", (2.5, 7)), ("a.jpg", (0, 1))], dtype=[("file", "U9"), ("vector", float, 2)])),
        ("v.npz", {"files": ["sub/c.jpg", "a.jpg", "gone.jpg"], "vectors": [[2.5, 7], [0, 1], [1.25, 4]]}),
        ("v.csv", b"sub/c.jpg,2.5,7\na.jpg,0,1\n"),
        ("v.csv", b"file,0,1\nsub/c.jpg,2.5,7\na.jpg,0,1\nb.jpg,,\n"),
        ("v.csv", b",x,y,file\n0,2.5,7,sub/c.jpg\n1,0,1,a.jpg\n"),
        ("v.csv", "Places\r\nFile;x;y\r\nsub\\c.jpg;2,5;7\r\n\r\na;0;1\r\n".encode("utf-16")),
    ],
)
def test_every_form_gives_the_same_vectors(collection, tmp_path, name, content):
    vectors = read_vectors(write(tmp_path / name, content), collection)
    assert (vectors[2] - vectors[0]).tolist() == [2.5, 6]
    assert np.isnan(vectors[1]).all()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.npy", np.zeros((2, 4)), "2 rows for 3 images"),
        ("v.npy", np.full((3, 4), np.inf), "finite"),
        ("v.npy", np.array([{}, {}, {}]), "Cannot read"),
        ("v.npy", b"", "Cannot read"),
        ("v.npz", {"a": np.zeros((3, 2)), "b": np.zeros((3, 2))}, "one array"),
        ("v.csv", b"a.jpg,1,2\nb.jpg,red,2\n", "row for b.jpg"),
        ("v.csv", b"x.jpg,1,2\ny.jpg,3,2\n", "v.csv"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(collection, tmp_path, name, content, cause):
    with pytest.raises(UserError, match=cause):
        read_vectors(write(tmp_path / name, content), collection)
