"""Where headers and cells lie. Knows nothing of Qt, and its cost does not grow with the number of images."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

MARGIN = 16
GAP = 6
HEADER = 44
CHIP_LINE = 22  # added to a header whose chips need a line of their own
FOOT = 12
SIDE_STEP = 4  # cell sizes come in steps, so that resizing the window seldom rescales thumbnails
ON_HEADER = -1

Box = tuple[int, int, int, int]  # left, top, width, height


class Place(NamedTuple):
    section: int
    position: int = ON_HEADER


class Geometry:
    """A folded section shows `rows` rows. If that hides images, its last cell stands for the rest."""

    def __init__(
        self,
        sizes: Sequence[int],
        unfolded: Sequence[bool],
        width: int,
        zoom: int,
        rows: int,
        tall: Sequence[bool] = (),
        text: int = 0,  # the height of the text under each cell
    ) -> None:
        self.width = width
        room = max(width - 2 * MARGIN, SIDE_STEP)
        self.columns = max(1, round((room + GAP) / (zoom + GAP)))
        self.side = max(((room + GAP) // self.columns - GAP) // SIDE_STEP, 1) * SIDE_STEP
        self._across = (room - self.side) / (self.columns - 1) if self.columns > 1 else self.side + GAP
        self.pitch = round(self._across) + text
        self._sizes = np.asarray(sizes, np.int64)
        self._folded_cells = rows * self.columns
        self._cells = np.where(unfolded, self._sizes, np.minimum(self._sizes, self._folded_cells))
        self._headers = np.where(tall or [False] * len(sizes), HEADER + CHIP_LINE, HEADER)
        lines = -(-self._cells // self.columns)
        self._tops = np.concatenate([[0], np.cumsum(self._headers + lines * self.pitch + FOOT)])
        self.height = int(self._tops[-1])

    def __len__(self) -> int:
        return len(self._sizes)

    def can_fold(self, section: int) -> bool:
        return bool(self._sizes[section] > self._folded_cells)

    def shown(self, section: int) -> int:
        """How many of the section's images have a cell of their own."""
        cells = int(self._cells[section])
        return cells if cells == self._sizes[section] else cells - 1

    def header_height(self, section: int) -> int:
        return int(self._headers[section])

    def span(self, section: int) -> tuple[int, int]:
        return int(self._tops[section]), int(self._tops[section + 1])

    def box(self, place: Place) -> Box:
        top, header = int(self._tops[place.section]), self.header_height(place.section)
        if place.position == ON_HEADER:
            return 0, top, self.width, header
        line, column = divmod(place.position, self.columns)
        return MARGIN + round(column * self._across), top + header + line * self.pitch, self.side, self.side

    def section_at(self, y: int) -> int | None:
        return int(np.searchsorted(self._tops, y, "right")) - 1 if 0 <= y < self.height else None

    def place_at(self, x: int, y: int) -> Place | None:
        section = self.section_at(y)
        if section is None:
            return None
        down = y - int(self._tops[section]) - self.header_height(section)
        if down < 0:
            return Place(section)
        column = int((x - MARGIN + GAP / 2) // self._across)
        position = down // self.pitch * self.columns + column
        return Place(section, position) if 0 <= column < self.columns and position < self._cells[section] else None

    def between(self, top: int, bottom: int) -> Iterator[tuple[int, range]]:
        """Each section that crosses this band, with the positions of its cells there."""
        first = self.section_at(max(top, 0))
        for section in range(len(self) if first is None else first, len(self)):
            if self._tops[section] >= bottom:
                return
            start = int(self._tops[section]) + self.header_height(section)
            first_line, last_line = max((top - start) // self.pitch, 0), (bottom - start) // self.pitch
            yield section, range(first_line * self.columns, min((last_line + 1) * self.columns, self._cells[section]))

    def beside(self, place: Place, step: int) -> Place:
        """The next or previous image, in reading order."""
        section, position = place.section, place.position + step
        while not 0 <= position < self.shown(section):
            section += step
            if not 0 <= section < len(self):
                return place
            position = 0 if step > 0 else self.shown(section) - 1
        return Place(section, position)

    def below(self, place: Place, column: int) -> Place:
        last = self.shown(place.section) - 1
        line = place.position // self.columns + 1
        if line * self.columns <= last:
            return Place(place.section, min(line * self.columns + column, last))
        return Place(place.section + 1) if place.section + 1 < len(self) else place

    def above(self, place: Place, column: int) -> Place:
        if place.position != ON_HEADER:
            return Place(place.section, max(place.position - self.columns, ON_HEADER))
        if place.section == 0:
            return place
        last = self.shown(place.section - 1) - 1
        return Place(place.section - 1, max(min(last - last % self.columns + column, last), ON_HEADER))
