"""One image with its parts named, and what the picked region looks like and goes with."""

from dataclasses import replace

import numpy as np

from msnn_gui.qt.tabs.contexts.model import ContextsModel
from msnn_gui.qt.tabs.contexts.outlined import OutlinedImage
from msnn_gui.qt.tabs.contexts.region_grid import RegionGrid
from msnn_gui.qt.tabs.contexts.sections import Shelf, related
from msnn_gui.qt.widgets.banners import Offer
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, row, rule
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.workspace.terms.clusters import Listed


class Inspector(Panel):
    def __init__(self, model: ContextsModel) -> None:
        super().__init__(model.session)
        self._model, self.image = model, OutlinedImage()
        self.is_picked = False  # by the person, and not just shown as an example
        self.name, self.file = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.grid = RegionGrid(model.session, "Related regions", 76, 1)
        self.add = button("With", "Keep the images that have this part", lambda: model.narrow(self._part, True))
        self.drop = button("Without", "Keep the images that lack this part", lambda: model.narrow(self._part, False))
        self.about = button("Its contexts", "Where else this part lives", lambda: model.pick(self._part))
        self.jump = button("Show in Clusters", "Go to this image in the Clusters tab", self._jump, "link")
        rows = row(self.file, None, self.jump), row(self.name, None, self.add, self.drop, self.about, spacing=4)
        layout = column(column(self.image, *rows, spacing=2, margins=(12, 8, 10, 10)), rule(), self.grid, spacing=0)
        layout.setStretch(0, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.image.picked.connect(self.show_region)
        self.grid.region_picked.connect(self._outline)

    @property
    def _part(self) -> int:
        assert self._model.found and self.image.region is not None
        return int(self._model.found.parts.of_regions[self.image.region])

    def show_region(self, region: int | None, picked: bool = True) -> None:
        found = self._model.found
        self.forget() if region is None else self._outline(region, picked)
        if found and region is not None:
            self.job.start(lambda _: related(found, region), lambda shelves: self._take(region, shelves))

    def refresh(self) -> None:
        """The tab says which region to show."""

    def forget(self) -> None:
        self.job.cancel()
        self.grid.fill([])
        self.image.show_region(None, None)
        self.is_picked = False
        self.setEnabled(False)

    def _outline(self, region: int, picked: bool = True) -> None:
        if found := self._model.found:
            self.is_picked = picked
            self.setEnabled(True)
            self.image.show_region(found.parts, region)
            category = found.category(found.regions.images[region])
            self.name.setText(found.parts.name(region))
            self.file.setText(" · ".join(filter(None, [found.regions.picture(region).file, category])))

    def _take(self, region: int, shelves: list[Shelf]) -> None:
        def keep() -> None:
            self.session.add_term(Listed(title, images))
            self._model.asked.emit()

        found = self._model.found
        assert found
        (alike, regions), others = shelves
        title = f"Like the {found.parts.name(region)} in {found.regions.picture(region).file}"
        images = np.append(found.regions.images[region], alike.members)
        offer = Offer("Filter", "Keep the images that have a region like this one", keep)
        self.grid.fill([(replace(alike, buttons=(offer,)), regions), others], region)

    def _jump(self) -> None:
        if self._model.found and self.image.region is not None:
            self.session.reveal_image(int(self._model.found.regions.images[self.image.region]))
