"""The grid, with a region behind each cell."""

from PySide6.QtCore import Signal

from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.grid.view import GridView
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts.sections import Shelf


class RegionGrid(GridView):
    region_picked = Signal(int)

    def __init__(self, session: Session, name: str, zoom: int, rows: int) -> None:
        super().__init__(Listing(session), zoom, rows)
        self.shelves: list[Shelf] = []
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.picked.connect(
            lambda place: self.region_picked.emit(self.shelves[place.section][1][max(place.position, 0)])
        )

    def fill(self, shelves: list[Shelf], topic: object = None, lines: int = 1) -> None:
        self.shelves = [shelf for shelf in shelves if len(shelf[1])]
        self.listing.show([section for section, _ in self.shelves], topic, lines)
