"""What the main grid is sorted by, and what it shows under each picture. The folder remembers both."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QWidget

from msnn_gui.clustering.result import Indices
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.widgets.basic import button, literal, row, shortened
from msnn_gui.workspace.result import Result

TOPIC = "grid"
FIELD = "field:"
BUILT_IN = {
    "sort": {"": "Most typical first", "name": "File name"},
    "show": {"": "Nothing", "name": "File name", "caption": "Caption"},
}


class GridChoices(QWidget):
    def __init__(self, listing: MainListing) -> None:
        super().__init__()
        self._listing, self._session = listing, listing.session
        self._applied: object = None
        self.menus = {"sort": QMenu("S&ort by", self), "show": QMenu("Show &under pictures", self)}
        tips = {"sort": "The order of the images in each section", "show": "What is written under each picture"}
        self.buttons = {kind: button(kind.title(), tip, tuple, "flat", "down") for kind, tip in tips.items()}
        for kind, menu in self.menus.items():
            menu.aboutToShow.connect(partial(self._fill, kind))
            self.buttons[kind].setMenu(menu)
        self.setLayout(row(*self.buttons.values(), spacing=0))
        for changed in (self._session.request_changed, self._session.collection_changed, self._session.edits_changed):
            changed.connect(self._apply)

    @property
    def _chosen(self) -> dict[str, Any]:
        saved = self._session.settings.extra.get(TOPIC) if self._session.collection else None
        return saved if isinstance(saved, dict) else {}

    def _titles(self, kind: str) -> dict[str, str]:
        names = self._session.result.fields.names if self._session.result else []
        return BUILT_IN[kind] | {FIELD + name: name for name in names}

    def _fill(self, kind: str) -> None:
        menu = self.menus[kind]
        menu.clear()
        entries: list[tuple[str, bool, dict[str, Any]]]
        entries = [(title, self._choice(kind) == key, {kind: key}) for key, title in self._titles(kind).items()]
        if kind == "sort":
            is_reversed = bool(self._chosen.get("reversed"))
            entries.insert(0, ("In reverse", is_reversed, {"reversed": not is_reversed}))
        for title, is_ticked, change in entries:
            action = menu.addAction(literal(shortened(title, 40)))
            action.setCheckable(True)
            action.setChecked(is_ticked)
            action.setEnabled(self._session.collection is not None)
            action.triggered.connect(partial(self._choose, change))
            if "reversed" in change or change[kind] == list(BUILT_IN[kind])[-1]:
                menu.addSeparator()

    def _choose(self, change: dict[str, Any], *_: object) -> None:
        self._session.choose_extra(TOPIC, self._chosen | change)

    def _choice(self, kind: str) -> str:
        key = str(self._chosen.get(kind, ""))
        return key if key in self._titles(kind) else ""

    def _apply(self) -> None:
        listing, result = self._listing, self._session.result
        sort, show, is_reversed = self._choice("sort"), self._choice("show"), bool(self._chosen.get("reversed"))
        fields = [result.fields[key.removeprefix(FIELD)] for key in (sort, show) if result and key.startswith(FIELD)]
        wanted = (self._session.collection, fields, sort, show, is_reversed) if sort or show or is_reversed else None
        if wanted == self._applied:
            return
        self._applied = wanted
        for kind, key in (("sort", sort), ("show", show)):
            self.buttons[kind].setText(
                kind.title() + literal(f": {shortened(self._titles(kind)[key], 14)}") * bool(key)
            )
        listing.under = _writer(result, show) if result and show else None
        listing.orders.pop("sort", None)
        if result and (sort or is_reversed):
            listing.orders["sort"] = partial(self._sorted, sort, is_reversed)
        listing.rebuild()

    def _sorted(self, key: str, is_reversed: bool, images: Indices) -> Indices:
        """Images that lack the field come last either way."""
        result, sign = self._session.result, -1 if is_reversed else 1
        if result and (name := key.removeprefix(FIELD)) != key and name in (fields := result.fields):
            ranks, count = fields[name].ranks[images], len(fields[name].values)
            return images[np.argsort(np.where(ranks < count, sign * ranks, count), kind="stable")]
        return (np.sort(images) if key == "name" else images)[::sign]


def _writer(result: Result, key: str) -> Callable[[int], str]:
    collection = result.collection
    if key.startswith(FIELD):
        return result.fields[key.removeprefix(FIELD)].text
    if key == "name":
        return lambda image: collection.pictures[image].file.rpartition("/")[2]
    return lambda image: " ".join(collection.pictures[image].caption[:200].split())
