"""A section's header: its name, size, chips and buttons, and where each of them lies."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from msnn_gui.qt import theme
from msnn_gui.qt.grid.geometry import HEADER, MARGIN
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.widgets import chips
from msnn_gui.qt.widgets.banners import Offer
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.sources.catalogue import MODALITIES

ICON = 16
SPACE = 10
BESIDE_CHIPS = 380  # pixels for the name, the numbers and the buttons
BUTTON = 110
LEFT_MIDDLE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Part(NamedTuple):
    kind: str  # parent, title, pin, pencil, facts, chip, other chips, button, fold or menu
    box: QRect
    text: str = ""  # a chip's is the name of its modality


def facts(section: Section) -> str:
    if section.facts is not None:
        return section.facts
    size, group = len(section.members), section.group
    if group is None:
        return counted(size, "image")
    if size < len(group.members):
        return f"{size:,} of {counted(len(group.members), 'image')}"
    return counted(size, "image")


def need_two_lines(sections: Sequence[Section], width: int) -> list[bool]:
    room = max(width - BESIDE_CHIPS, 0)
    too_wide = {
        (modalities, buttons): sum(chips.fit_chips(modalities, 1 << 20)) > max(room - BUTTON * buttons, 0)
        for modalities, buttons in {(section.chips, len(section.buttons)) for section in sections}
    }
    return [too_wide[section.chips, len(section.buttons)] for section in sections]


class Header:
    def __init__(self, section: Section, box: QRect, fold_text: str, parent: str) -> None:
        self._section, self.box = section, box
        self._title_font, self._font = theme.font(1.12, bold=True), theme.font(0.94)
        self.parts: list[Part] = []
        group, metrics = section.group, QFontMetrics(self._font)
        modalities, two_lines = section.chips, box.height() > HEADER
        self._middle = box.top() + HEADER // 2 + 1
        left, right = box.left() + MARGIN, box.right() - MARGIN + 4
        if group:
            right -= self._add("menu", right - 26, 26) + 2
        if fold_text:
            width = metrics.horizontalAdvance(fold_text) + 14
            right -= self._add("fold", right - width, width, fold_text) + 2
        for offer in reversed(section.buttons):
            width = metrics.horizontalAdvance(offer.text) + 20
            right -= self._add("button", right - width, width, offer.text) + 6

        badges = [kind for kind, worn in (("pin", group.pinned), ("pencil", group.edited)) if worn] if group else []
        numbers = facts(section)
        numbers_width = metrics.horizontalAdvance(numbers) + 1
        room = right - left - numbers_width - 2 * SPACE - len(badges) * (ICON + 4)
        room -= 0 if two_lines else sum(chips.fit_chips(modalities, right)) + chips.GAP * len(modalities)
        title_width = QFontMetrics(self._title_font).horizontalAdvance(section.title) + 2
        above = f"{parent}  ›  "
        if parent and (width := metrics.horizontalAdvance(above)) + title_width <= room:
            left += self._add("parent", left, width, above)
            room -= width
        left += self._add("title", left, min(title_width, max(room, 70)), section.title)
        for kind in badges:
            left += self._add(kind, left + 4, ICON) + 4
        if numbers and (numbers_width := min(numbers_width, right - left - SPACE)) > 50:
            left += self._add("facts", left + SPACE, numbers_width, numbers) + 2 * SPACE
        if two_lines:
            left, right, self._middle = box.left() + MARGIN, box.right() - MARGIN, self._middle + 25
        widths = chips.fit_chips(modalities, right - left)
        for modality, width in zip(modalities, widths, strict=False):
            left += self._add("chip", left, width, modality, chips.HEIGHT) + chips.GAP
        self._other_chips = modalities[len(widths) :]
        if self._other_chips and left + chips.chip_width("+9") <= right:
            self._add("other chips", left, chips.chip_width("+9"), f"+{len(self._other_chips)}", chips.HEIGHT)

    def part_at(self, point: QPoint) -> Part | None:
        return next((part for part in self.parts if part.box.contains(point)), None)

    def paint(self, painter: QPainter, hovered: Part | None, filled: str) -> None:
        colours = theme.colours()
        for part in self.parts:
            kind, box, text = part
            if kind == "button" or (kind in ("fold", "menu") and part == hovered):
                painter.setPen(colours.line if kind == "button" else Qt.PenStyle.NoPen)
                painter.setBrush(colours.raised if part == hovered else colours.canvas)
                painter.drawRoundedRect(box, 6, 6)
            painter.setFont(self._title_font if kind == "title" else self._font)
            if kind == "title":
                painter.setPen(colours.text)
                elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
                painter.drawText(box, LEFT_MIDDLE, elided)
            elif kind in ("parent", "facts", "fold", "button"):
                painter.setPen({"fold": colours.link, "button": colours.text}.get(kind, colours.muted))
                elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
                painter.drawText(box.translated(0, 1), Qt.AlignmentFlag.AlignCenter, elided)
            elif kind == "chip":
                chips.paint_chip(painter, box, text, filled=text == filled or part == hovered)
            elif kind == "other chips":
                chips.paint_tag(painter, box, text)
            else:
                square = QRect(0, 0, ICON, ICON)
                square.moveCenter(box.center())
                theme.icon("more" if kind == "menu" else kind).paint(painter, square)

    def tip(self, part: Part) -> str:
        if part.kind == "chip":
            return f"Held together by {MODALITIES[part.text].title}.\nClick to show only such clusters."
        if part.kind == "button":
            return self.offer(part).tip
        if self._section.group is None and part.kind != "fold":
            return part.text if part.kind in ("title", "facts") else ""
        return {
            "title": f"{part.text}\nDouble-click to rename. Drag onto another cluster to merge.",
            "pin": "Pinned: its images stay exactly as they are.",
            "pencil": "Edited by you: it keeps these images whatever the settings.",
            "parent": "The branch of the tree that this cluster is on",
            "facts": "",
            "other chips": "Also " + ", ".join(MODALITIES[modality].title for modality in self._other_chips),
            "fold": "Show all the images, or only the most typical",
            "menu": "Rename, merge, split and more",
        }[part.kind]

    def offer(self, part: Part) -> Offer:
        return next(offer for offer in self._section.buttons if offer.text == part.text)

    def _add(self, kind: str, left: int, width: int, text: str = "", height: int = 26) -> int:
        self.parts.append(Part(kind, QRect(left, self._middle - height // 2, width, height), text))
        return width
