from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import CAPTION, Edits, Tag
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Contents
from msnn_gui.project.exports.options import Options
from msnn_gui.project.exports.writing import prepare


@pytest.fixture
def scan():
    cache = Cache()
    yield lambda folder: open_collection(folder, cache, Progress())
    cache.close()


@pytest.fixture
def photos(tmp_path):
    for number, file in enumerate(["=sum.jpg", "a/cat.jpg", "b/CAT.jpg", "b/CAT.png", "é猫.jpg"]):
        (path := tmp_path / "photos" / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (20, 10), (50 * number, 0, 0)).save(path)
    return tmp_path / "photos"


@pytest.fixture(scope="session")
def makes_links(tmp_path_factory):
    with suppress(OSError):
        (link := tmp_path_factory.mktemp("links") / "link").symlink_to(__file__)
        return link.is_symlink()
    return False


@pytest.fixture
def tree():
    def files(folder):
        paths = (path for path in folder.rglob("*") if not path.is_dir() and path.name != ".msnn-export")
        return sorted(path.relative_to(folder).as_posix() for path in paths)

    return files


@pytest.fixture
def plan(photos, scan, makes_links):
    """By default, image 3 is in both clusters, and best in the second. Image 4 is in neither.

    A cluster whose name ends in a digit has no real name. With `nest`, both lie under “Animals”.
    """

    def plan(name, destination, names=("Pets", "Other"), sets=([1, 2, 3], [3, 0]), folder=photos, **given):
        if name == "links" and not makes_links:
            pytest.skip("Windows makes symbolic links only in Developer Mode")
        collection, aside = scan(folder), np.int32(given.pop("aside", ()))
        tags = {path: Tag(np.int32(images)) for path, images in given.pop("tags", {}).items()}
        edits = Edits(removed=aside, tags=tags, notes=given.pop("notes", {}))
        groups = tuple(
            Group(n, title, np.int32(members), ("hsv", "words"), 12.5, named=not title[-1].isdigit())
            for n, (title, members) in enumerate(zip(names, sets, strict=True))
        )
        labels = np.full(len(collection.pictures), -1, np.int32)
        for group in groups:
            labels[group.members] = group.id
        alone = np.setdiff1d(np.flatnonzero(labels < 0), aside).astype(np.int32)
        contents = Contents.of(
            collection.with_captions(edits.notes.get(CAPTION, {})),
            cache,
            Arrangement(groups, labels, alone, edits, set_aside=aside),
            [groups[given.pop("only")]] if "only" in given else None,
            given.pop("images", None),
            parents=lambda group: [SimpleNamespace(name="Animals", named=True)],
            analysis=given.pop("analysis", None),
            options=Options(**given),
        )
        return prepare(FORMATS[name], contents, destination, Progress())

    cache = Cache()
    yield plan
    cache.close()


@pytest.fixture
def export(plan):
    def export(*arguments, overwrite=False, **given):
        planned = plan(*arguments, **given)
        planned.run(Progress(), overwrite)
        return planned

    return export
