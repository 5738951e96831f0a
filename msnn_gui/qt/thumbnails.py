"""Pixmaps for painters. What is missing is loaded off the GUI thread, and then the widget that asked is repainted."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QBrush, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractScrollArea, QWidget
from shiboken6 import isValid

from msnn_gui.collection.model import Picture
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.qt import theme
from msnn_gui.qt.jobs import Job

if TYPE_CHECKING:
    from pathlib import Path

    import numpy as np
    from numpy.typing import NDArray

    from msnn_gui.collection.cache import Cache
    from msnn_gui.collection.images.thumbnails import Thumbnails

BUDGET_BYTES = 192 << 20
MOST_WAITING = 600  # a screenful; older requests were scrolled past
TOLERABLE_ENLARGEMENT = 1.25  # beyond it, the original file is decoded


class Cutout(NamedTuple):
    """Part of a picture, drawn in place of its thumbnail."""

    key: Hashable  # tells it from the picture's other parts
    render: "Callable[[int], NDArray[np.uint8]]"  # RGBA pixels of this side; runs in a worker


class Tile(NamedTuple):
    digest: str
    side: int  # device pixels
    crop: bool
    part: Hashable = None


_Subject = tuple[Picture, Cutout | None]


class _Loaded(NamedTuple):
    pixmap: QPixmap  # null if the file cannot be read
    sharp: bool


def to_image(pixels: "NDArray[np.uint8]") -> QImage:
    """A copy of RGB pixels that Qt owns. Safe in any thread."""
    height, width = pixels.shape[:2]
    return QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()


class ThumbnailStore(QObject):
    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._folder: Path | None = None
        self._cache: Cache | None = None
        self._tiles: OrderedDict[Tile, _Loaded] = OrderedDict()
        self._latest: dict[Tile, Tile] = {}  # stands in while another size loads
        self._bytes = 0
        self._queues = {sharp: _Queue() for sharp in (False, True)}
        self._jobs = {sharp: Job(self) for sharp in (False, True)}
        self._askers: set[QWidget] = set()  # those that lacked something when they were last painted
        self._announcer = QTimer(self, singleShot=True, interval=25)
        self._announcer.timeout.connect(self._repaint_askers)

    @property
    def busy(self) -> bool:
        return self._announcer.isActive() or any(job.busy for job in self._jobs.values())

    def read_from(self, folder: "Path | None", cache: "Cache | None") -> None:
        for sharp, job in self._jobs.items():
            job.cancel()
            self._queues[sharp] = _Queue()
        self._folder, self._cache = folder, cache
        for tile in [tile for tile, loaded in self._tiles.items() if loaded.pixmap.isNull()]:
            self._forget(tile)

    def pixmap(
        self, view: QWidget, picture: Picture, side: int, crop: bool = True, cutout: Cutout | None = None
    ) -> QPixmap | None:
        """A square of `side` device pixels with round corners, which the picture fills (`crop`) or fits inside.

        Until that is loaded, and `view` repainted, it is the picture at another size or None. It is null if the file
        cannot be read.
        """
        tile = Tile(picture.digest, side, crop, cutout and cutout.key)
        loaded = self._tiles.get(tile)
        if loaded is None or not loaded.sharp:
            self._queues[loaded is not None].add(tile, (picture, cutout))
            self._serve(sharp=loaded is not None)
            self._askers.add(view)
        if loaded is not None:
            self._tiles.move_to_end(tile)
            return loaded.pixmap
        other = self._latest.get(tile._replace(side=0))
        return self._tiles[other].pixmap if other else None

    def paint(
        self,
        view: QWidget,
        painter: QPainter,
        square: QRect,
        picture: Picture,
        crop: bool = True,
        cutout: Cutout | None = None,
    ) -> None:
        """Draw the picture, or a placeholder. Pass a scroll area itself, and never what `painter.device()` gives:
        PySide would go on taking that for valid after Qt had deleted it."""
        pixmap = self.pixmap(view, picture, round(square.width() * view.devicePixelRatioF()), crop, cutout)
        if pixmap is not None and not pixmap.isNull():
            painter.drawPixmap(square, pixmap)
            return
        painter.fillRect(square, theme.colours().raised)
        if pixmap is not None:
            inset = square.width() // 3
            theme.icon("warning").paint(painter, square.adjusted(inset, inset, -inset, -inset))

    def _serve(self, sharp: bool) -> None:
        job, queue, folder, cache = self._jobs[sharp], self._queues[sharp], self._folder, self._cache
        if job.busy or not queue.waiting or cache is None or folder is None:
            return

        def load(progress: Progress) -> None:
            from msnn_gui.collection.images.thumbnails import Thumbnails

            source = Thumbnails(folder, cache)
            while request := queue.take():
                progress.check()
                tile, (picture, cutout) = request
                if cutout:
                    image, final = _part(cutout, tile), True
                else:
                    image, final = _sharp(folder, tile, picture) if sharp else _quick(source, tile, picture)
                job.post(progress, self._keep, tile, image, final, queue)

        job.start(load, lambda _: self._serve(sharp))

    def _keep(self, tile: Tile, image: QImage, sharp: bool, queue: "_Queue") -> None:
        queue.loading.discard(tile)
        earlier = self._forget(tile)
        pixmap = earlier.pixmap if earlier and image.isNull() else QPixmap.fromImage(image)
        self._tiles[tile] = _Loaded(pixmap, sharp)
        self._latest[tile._replace(side=0)] = tile
        self._bytes += 4 * tile.side**2
        while self._bytes > BUDGET_BYTES:
            self._forget(next(iter(self._tiles)))
        if not self._announcer.isActive():
            self._announcer.start()

    def _repaint_askers(self) -> None:
        for asker in filter(isValid, self._askers):
            (asker.viewport() if isinstance(asker, QAbstractScrollArea) else asker).update()
        self._askers.clear()

    def _forget(self, tile: Tile) -> _Loaded | None:
        if self._latest.get(tile._replace(side=0)) == tile:
            del self._latest[tile._replace(side=0)]
        loaded = self._tiles.pop(tile, None)
        if loaded:
            self._bytes -= 4 * tile.side**2
        return loaded


class _Queue:
    """Hands out the most recent request first."""

    def __init__(self) -> None:
        self.waiting: OrderedDict[Tile, _Subject] = OrderedDict()
        self.loading: set[Tile] = set()
        self._lock = threading.Lock()

    def add(self, tile: Tile, subject: _Subject) -> None:
        with self._lock:
            if tile not in self.loading:
                self.waiting[tile] = subject
                self.waiting.move_to_end(tile)
                if len(self.waiting) > MOST_WAITING:
                    self.waiting.popitem(last=False)

    def take(self) -> tuple[Tile, _Subject] | None:
        with self._lock:
            if not self.waiting:
                return None
            request = self.waiting.popitem()
            self.loading.add(request[0])
            return request


def _quick(source: "Thumbnails", tile: Tile, picture: Picture) -> tuple[QImage, bool]:
    """From the cached thumbnail, and whether the original could do no better."""
    try:
        image = to_image(source.pixels(picture))
    except UserError:
        return QImage(), True
    span = (min if tile.crop else max)(image.width(), image.height())
    nothing_finer = image.width() * TOLERABLE_ENLARGEMENT >= picture.width
    return _framed(image, tile), nothing_finer or tile.side <= span * TOLERABLE_ENLARGEMENT


def _sharp(folder: "Path", tile: Tile, picture: Picture) -> tuple[QImage, bool]:
    from msnn_gui.collection.images.decode import decode

    aspect = max(picture.width, picture.height) / min(picture.width, picture.height)
    with suppress(UserError):
        pixels = decode(folder / picture.file, round(tile.side * (min(aspect, 4) if tile.crop else 1)))
        return _framed(to_image(pixels), tile), True
    return QImage(), True


def _part(cutout: Cutout, tile: Tile) -> QImage:
    with suppress(UserError):
        pixels = cutout.render(tile.side)
        height, width = pixels.shape[:2]
        return _framed(QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy(), tile)
    return QImage()


def _framed(image: QImage, tile: Tile) -> QImage:
    if tile.crop:
        span = min(image.width(), image.height())
        image = image.copy((image.width() - span) // 2, (image.height() - span) // 2, span, span)
    size = image.size().scaled(tile.side, tile.side, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    result = QImage(tile.side, tile.side, QImage.Format.Format_ARGB32_Premultiplied)
    result.fill(Qt.GlobalColor.transparent)
    outline, radius = QRectF(image.rect()), min(tile.side / 22, 10)
    with QPainter(result) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate((tile.side - size.width()) // 2, (tile.side - size.height()) // 2)
        painter.setBrush(QBrush(image))
        painter.setPen(theme.faded(theme.LIGHT.muted, 0.16))  # white pictures need an edge on a white ground
        painter.drawRoundedRect(outline.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
    return result
