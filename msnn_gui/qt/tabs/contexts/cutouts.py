"""Pixmaps of regions. Ask while painting; what is missing is made off the GUI thread, and `ready` says so."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage, QPixmap

from msnn_gui.collection.model import Picture
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.tabs.contexts.view_model import Exhibit

if TYPE_CHECKING:
    from msnn_gui.contexts.store import RegionStore

Key = tuple[Picture, int, int]  # the image, the region's number in it, and the side in device pixels

BUDGET_BYTES = 48 << 20
BATCH = 24


class Cutouts(QObject):
    ready = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        self._pixmaps: OrderedDict[Key, QPixmap] = OrderedDict()
        self._missing: list[Key] = []

    def pixmap(self, exhibit: Exhibit, region: int, side: int) -> QPixmap | None:
        """None until `load` has made it, and null if the image cannot be read."""
        key = exhibit.picture(region), exhibit.number(region), side
        if key not in self._pixmaps:
            self._missing.append(key)
            return None
        self._pixmaps.move_to_end(key)
        return self._pixmaps[key]

    def load(self, exhibit: Exhibit) -> None:
        """Call after painting. Only a few are made: the next paint asks again for those that are still in view."""
        batch, self._missing, store = self._missing[:BATCH], [], exhibit.regions.store
        if batch and not self.job.busy:
            self.job.start(lambda progress: {key: _render(store, key, progress) for key in batch}, self._keep)

    def _keep(self, images: dict[Key, QImage]) -> None:
        for key, image in images.items():
            self._pixmaps[key] = QPixmap.fromImage(image)
            while len(self._pixmaps) * 4 * key[2] ** 2 > BUDGET_BYTES:
                self._pixmaps.popitem(last=False)
        self.ready.emit()


def _render(store: "RegionStore", key: Key, progress: Progress) -> QImage:
    from msnn_gui.contexts.cutouts import spotlight

    progress.check()
    picture, number, side = key
    try:
        pixels = spotlight(store.thumbnails.pixels(picture), store.mask(picture), number, side)
    except UserError:
        return QImage()
    image = QImage(pixels.tobytes(), side, side, 4 * side, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
