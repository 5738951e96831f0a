"""A section's header: its name, size, score and sources, and where each of them lies."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from msnn_gui.qt import theme
from msnn_gui.qt.grid.geometry import HEADER, MARGIN
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.widgets import chips
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.sources.catalogue import describe

ICON = 16
SPACE = 10
BESIDE_CHIPS = 430  # pixels for the name, the numbers and the buttons
LEFT_MIDDLE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Part(NamedTuple):
    kind: str  # title, pin, pencil, facts, chip, other chips, fold or menu
    box: QRect
    text: str = ""  # a chip's is the name of its source


def facts(section: Section) -> str:
    size = counted(len(section.members), "image")
    if section.group is None:
        return size
    score = section.group.score
    return f"{size} · score {score:,.{0 if score >= 100 else 1}f}"


def need_two_lines(sections: Sequence[Section], width: int) -> list[bool]:
    tags = [section.group.sources if section.group else () for section in sections]
    chip_widths = {name: chips.chip_width(describe(name).title) + chips.GAP for name in set().union(*tags)}
    too_wide = {
        sources: sum(map(chip_widths.__getitem__, sources)) > max(width - BESIDE_CHIPS, 0) for sources in set(tags)
    }
    return [too_wide[sources] for sources in tags]


class Header:
    def __init__(self, section: Section, box: QRect, fold_text: str) -> None:
        self._section, self.box = section, box
        self._title_font, self._font = theme.font(1.12, bold=True), theme.font(0.94)
        self.parts: list[Part] = []
        group, metrics = section.group, QFontMetrics(self._font)
        sources, two_lines = group.sources if group else (), box.height() > HEADER
        self._middle = box.top() + HEADER // 2 + 1
        left, right = box.left() + MARGIN, box.right() - MARGIN + 4
        if group:
            right -= self._add("menu", right - 26, 26) + 2
        if fold_text:
            width = metrics.horizontalAdvance(fold_text) + 14
            right -= self._add("fold", right - width, width, fold_text) + 2

        badges = [kind for kind, worn in (("pin", group.pinned), ("pencil", group.edited)) if worn] if group else []
        numbers = facts(section)
        numbers_width = metrics.horizontalAdvance(numbers) + 1
        room = right - left - numbers_width - 2 * SPACE - len(badges) * (ICON + 4)
        room -= 0 if two_lines else sum(chips.fit_chips(sources, right)) + chips.GAP * len(sources)
        title_width = QFontMetrics(self._title_font).horizontalAdvance(section.title) + 2
        left += self._add("title", left, min(title_width, max(room, 70)), section.title)
        for kind in badges:
            left += self._add(kind, left + 4, ICON) + 4
        if left + SPACE + numbers_width <= right:
            left += self._add("facts", left + SPACE, numbers_width, numbers) + 2 * SPACE
        if two_lines:
            left, right, self._middle = box.left() + MARGIN, box.right() - MARGIN, self._middle + 25
        widths = chips.fit_chips(sources, right - left)
        for source, width in zip(sources, widths, strict=False):
            left += self._add("chip", left, width, source, chips.HEIGHT) + chips.GAP
        self._other_sources = sources[len(widths) :]
        if self._other_sources and left + chips.chip_width("+9") <= right:
            self._add("other chips", left, chips.chip_width("+9"), f"+{len(self._other_sources)}", chips.HEIGHT)

    def part_at(self, point: QPoint) -> Part | None:
        return next((part for part in self.parts if part.box.contains(point)), None)

    def paint(self, painter: QPainter, hovered: Part | None, source_filter: str) -> None:
        colours = theme.colours()
        for part in self.parts:
            kind, box, text = part
            if kind in ("fold", "menu") and part == hovered:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colours.raised)
                painter.drawRoundedRect(box, 6, 6)
            painter.setFont(self._title_font if kind == "title" else self._font)
            if kind == "title":
                painter.setPen(colours.text)
                elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
                painter.drawText(box, LEFT_MIDDLE, elided)
            elif kind in ("facts", "fold"):
                painter.setPen(colours.link if kind == "fold" else colours.muted)
                painter.drawText(box.translated(0, 1), Qt.AlignmentFlag.AlignCenter, text)
            elif kind == "chip":
                chips.paint_chip(painter, box, text, filled=text == source_filter or part == hovered)
            elif kind == "other chips":
                chips.paint_tag(painter, box, text)
            else:
                square = QRect(0, 0, ICON, ICON)
                square.moveCenter(box.center())
                theme.icon("more" if kind == "menu" else kind).paint(painter, square)

    def tip(self, part: Part) -> str:
        if part.kind == "chip":
            source = describe(part.text)
            return f"Held together by {source.title}. {source.description}\nClick to show only such clusters."
        if self._section.group is None and part.kind != "fold":
            return ""
        return {
            "title": f"{part.text}\nDouble-click to rename. Drag onto another cluster to merge.",
            "pin": "Pinned: its images stay exactly as they are.",
            "pencil": "Edited by you: it keeps these images whatever the settings.",
            "facts": "The score says how far above chance these images are each other's neighbours.",
            "other chips": "Also " + ", ".join(describe(source).title for source in self._other_sources),
            "fold": "Show all the images, or only the most typical",
            "menu": "Rename, merge, split and more",
        }[part.kind]

    def _add(self, kind: str, left: int, width: int, text: str = "", height: int = 26) -> int:
        self.parts.append(Part(kind, QRect(left, self._middle - height // 2, width, height), text))
        return width
