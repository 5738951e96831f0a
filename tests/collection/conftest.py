import os
import time
import zlib

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images import reading
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.progress import Progress


class Folder:
    """A folder to fill. Its files are dated an hour ago, since the cache distrusts those that are seconds old."""

    def __init__(self, path):
        self.path = path
        self.cache = Cache()
        path.mkdir()

    def images(self, *names, **options):
        for name in names:
            pixels = np.random.default_rng(zlib.crc32(os.fsencode(name))).integers(0, 256, (12, 16, 3), dtype=np.uint8)
            Image.fromarray(pixels).save(self.write(name, b""), **options)
            self.age(name)
        return self

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.age(name)

    def age(self, name):
        os.utime(self.path / name, (time.time() - 3600,) * 2)
        return self.path / name

    def open(self, **choice):
        return open_collection(self.path, self.cache, Progress(), CaptionChoice(**choice))

    def files(self):
        return [picture.file for picture in self.open().pictures]

    def fields(self, **choice):
        collection = self.open(**choice)
        return {picture.file: collection.fields.of(image) for image, picture in enumerate(collection.pictures)}

    def captions(self, **choice):
        return {picture.file: picture.caption for picture in self.open(**choice).pictures if picture.caption}


@pytest.fixture
def folder(tmp_path):
    folder = Folder(tmp_path / "photos")
    yield folder
    folder.cache.close()


@pytest.fixture
def decoded(monkeypatch):
    """The names of the files that opening a folder has decoded."""
    names = []
    decode = reading.decode_contents

    def counting(data, path, side):
        names.append(path.name)
        return decode(data, path, side)

    monkeypatch.setattr(reading, "decode_contents", counting)
    return names
