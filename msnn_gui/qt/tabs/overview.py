"""Every cluster against every source, and against the fields that set clusters apart."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QPoint, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedLayout, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from msnn_gui.progress import Progress
from msnn_gui.qt import theme
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import EmptyState, column, counted, framed, label, tooltip
from msnn_gui.qt.widgets.panel import CENTRE, LEFT, RIGHT, Panel, fill, tick, write
from msnn_gui.qt.widgets.table import ROOT, Index, plain_table
from msnn_gui.sources.catalogue import FIELD_PREFIX, describe

if TYPE_CHECKING:
    from msnn_gui.explore.evidence import Verdict
    from msnn_gui.explore.fields import Distinction
    from msnn_gui.pipeline import Scores
    from msnn_gui.project.arrangement import Group

Role = Qt.ItemDataRole

ROW_HEIGHT = 36
NARROWEST_NAME = 170
FIELD_WIDTH = 96
MOST_FIELDS = 8
HINT = (
    "How tightly each source holds each cluster: the share of its images' nearest neighbours that are members too, "
    "beyond chance. Ticks mark the sources that it selected. Purple columns are fields that set a cluster apart. "
    "Click a heading to sort."
)


class Row(NamedTuple):
    group: "Group"
    verdicts: list["Verdict"]
    distinctions: dict[str, "Distinction"]  # by field


class HeatMap(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.arrangement_changed, session.matches_changed)
        self.model = HeatModel(self)
        self.table = plain_table(self.model, _Cells(self), "Clusters by source", HINT, ROW_HEIGHT)
        self.table.setSelectionBehavior(self.table.SelectionBehavior.SelectRows)
        header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.DescendingOrder)
        header.setSortIndicatorClearable(True)
        header.setHighlightSections(False)
        self.table.setCornerWidget(QWidget())
        self.table.setSortingEnabled(True)
        self.table.selectionModel().selectionChanged.connect(self._select)
        self.table.activated.connect(self._reveal)
        self.table.customContextMenuRequested.connect(self._menu)
        self.model.modelReset.connect(self._follow_selection)
        session.selection_changed.connect(self._follow_selection)
        self._following = False
        self._judged: tuple[Scores | None, dict[bytes, tuple[list[Verdict], dict[str, Distinction]]]] = None, {}
        self._empty = EmptyState()
        self._empty.say("No clusters yet", "Each cluster will have a row here, showing which sources hold it together.")
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._empty)
        hint = framed(column(label(HINT, "hint", wrap=True), margins=(14, 8, 14, 8)), "strip")
        self._pages.addWidget(framed(column(hint, self.table, spacing=0), "canvas"))

    def forget(self) -> None:
        self._judged = None, {}
        self._show((), [])

    def refresh(self) -> None:
        session = self.session
        collection, scores, arrangement, matches = (
            session.collection,
            session.scores,
            session.arrangement,
            session.matches,
        )
        if collection is None or scores is None or arrangement is None:
            return
        known = self._judged[1] if self._judged[0] is scores and len(self._judged[1]) < 20_000 else {}
        self._judged = scores, known

        def judge(progress: Progress) -> list[Row]:
            from msnn_gui.explore.evidence import verdicts
            from msnn_gui.explore.fields import distinctions

            rows = []
            for group in arrangement.groups:
                progress.check()
                if matches and not matches.mask[group.members].any():
                    continue
                key = group.members.tobytes() + repr(group.sources).encode()
                if key not in known:
                    apart = {one.field: one for one in distinctions(collection.fields, group.members)}
                    known[key] = verdicts(scores, group.members, group.sources), apart
                rows.append(Row(group, *known[key]))
            return rows

        self.job.follow(judge, lambda rows: self._show(scores.sources, rows))

    def _show(self, sources: Sequence[str], rows: list[Row]) -> None:
        self.model.set_rows(sources, rows)
        self._pages.setCurrentIndex(1 if rows else 0)
        self.resizeEvent(None)

    def resizeEvent(self, event: object) -> None:
        """The names take the room that is left, and the table scrolls if that is too little."""
        header = self.table.horizontalHeader()
        titles = [describe(source).title.partition(" ")[0] for source in self.model.sources]
        widths = [min(max(header.fontMetrics().horizontalAdvance(title) + 8, 52), 110) for title in titles]
        widths += [FIELD_WIDTH] * len(self.model.fields)
        room = self.width() - self.table.verticalScrollBar().sizeHint().width() - sum(widths)
        for position, width in enumerate([max(room, NARROWEST_NAME), *widths]):
            header.resizeSection(position, width)

    def _select(self) -> None:
        if not self._following:
            chosen = (self.model.rows[index.row()][0] for index in self.table.selectionModel().selectedRows())
            self.session.select_groups(list(dict.fromkeys(filter(None, map(self._present, chosen)))))

    def _reveal(self, index: Index) -> None:
        if group := self._present(self.model.rows[index.row()][0]):
            self.session.reveal_group(group)

    def _present(self, group: "Group") -> "Group | None":
        """The rows lag a little behind the sliders."""
        arrangement = self.session.arrangement
        return group if arrangement and group in arrangement.groups else self.session.successor(group)

    def _menu(self, point: QPoint) -> None:
        self.session.menu_requested.emit(self.table.viewport().mapToGlobal(point))

    def _follow_selection(self) -> None:
        selection, chosen = QItemSelection(), set(self.session.selected_groups)
        for row, (group, *_) in enumerate(self.model.rows):
            if group in chosen:
                selection.select(self.model.index(row, 0), self.model.index(row, self.model.columnCount() - 1))
        self._following = True
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._following = False


class HeatModel(QAbstractTableModel):
    def __init__(self, parent: HeatMap) -> None:
        super().__init__(parent)
        self.sources: Sequence[str] = ()
        self.fields: list[str] = []  # those that tell most, after the sources
        self.rows: list[Row] = []
        self._ranked: list[Row] = []
        self._order = -1, Qt.SortOrder.DescendingOrder

    def set_rows(self, sources: Sequence[str], rows: list[Row]) -> None:
        self.beginResetModel()
        self.sources, self.rows, self._ranked = sources, rows, rows
        told: Counter[str] = Counter()
        for row in rows:
            told.update({name: round(one.excess * len(row.group.members)) for name, one in row.distinctions.items()})
        self.fields = [name for name, _ in told.most_common(MOST_FIELDS)]
        column, order = self._order
        descending = order == Qt.SortOrder.DescendingOrder
        if column == 0:
            self.rows = sorted(rows, key=lambda row: row[0].name.casefold(), reverse=descending)
        elif 0 < column <= len(sources):
            self.rows = sorted(rows, key=lambda row: row[1][column - 1].cohesion, reverse=descending)
        elif name := self.field_at(column):
            excess = {row.group: one.excess for row in rows if (one := row.distinctions.get(name))}
            self.rows = sorted(rows, key=lambda row: excess.get(row.group, 0), reverse=descending)
        self.endResetModel()

    def field_at(self, column: int) -> str | None:
        return dict(enumerate(self.fields, 1 + len(self.sources))).get(column)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        self.set_rows(self.sources, self._ranked)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + len(self.sources) + len(self.fields)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if section == 0:
            return {Role.DisplayRole.value: "  Cluster", Role.TextAlignmentRole.value: LEFT}.get(role)
        source = FIELD_PREFIX + name if (name := self.field_at(section)) else self.sources[section - 1]
        answers: dict[int, Any] = {
            Role.DisplayRole: _heading(source),
            Role.ToolTipRole: tooltip(describe(source).description),
            Role.FontRole: theme.font(0.9),
            Role.InitialSortOrderRole: Qt.SortOrder.DescendingOrder.value,
        }
        return answers.get(role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        group, verdicts, apart = self.rows[index.row()]
        text, tip = group.name, f"{counted(len(group.members), 'image')}. Double-click to see them."
        if name := self.field_at(index.column()):
            text = apart[name].phrase if name in apart else ""
            tip = f"{text}, against {apart[name].elsewhere:.0%} of the rest." if text else "Like the other images."
        elif index.column():
            verdict = verdicts[index.column() - 1]
            text, tip = f"{verdict.cohesion:.0%}{', selected' * verdict.selected}", verdict.sentence
        return text if role == Role.DisplayRole else tooltip(f"{group.name}\n{tip}")


class _Cells(QStyledItemDelegate):
    def __init__(self, panel: HeatMap) -> None:
        super().__init__(panel)
        self._panel, self._model, self._session = panel, panel.model, panel.session

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, box, collection = theme.colours(), option.rect, self._session.collection
        group, verdicts, apart = self._model.rows[index.row()]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(box, colours.tint if option.state & QStyle.StateFlag.State_Selected else colours.canvas)
        if name := self._model.field_at(index.column()):
            _paint_distinction(painter, box.adjusted(1, 1, -1, -1), apart.get(name))
        elif index.column():
            verdict = verdicts[index.column() - 1]
            heat = min(verdict.cohesion / 0.8, 1)
            fill(painter, box.adjusted(1, 1, -1, -1), theme.faded(colours.accent, 0.04 + 0.96 * heat), 4)
            ink = theme.LIGHT.canvas if heat > 0.68 else colours.text if heat > 0.15 else colours.muted
            text = box.adjusted(12 * verdict.selected, 0, 0, 0)
            write(painter, text, f"{verdict.cohesion:.0%}", ink, CENTRE, 0.9, verdict.selected)
            if verdict.selected:
                tick(painter, box.center() + QPoint(-16, 1), ink)
        elif collection:
            side, shown = box.height() - 6, 3 if box.width() > 300 else 1
            for place, image in enumerate(group.members[:shown].tolist()):
                square = QRect(box.left() + 12 + place * (side + 2), box.top() + 3, side, side)
                self._session.thumbnails.paint(self._panel.table, painter, square, collection.pictures[image])
            write(painter, box.adjusted(18 + shown * (side + 2), 0, -48, 0), group.name, colours.text)
            write(painter, box.adjusted(0, 0, -8, 0), f"{len(group.members):,}", colours.muted, RIGHT, 0.9)


def _paint_distinction(painter: QPainter, box: QRect, found: "Distinction | None") -> None:
    fill(painter, box, theme.faded(theme.modality_colour("field"), 0.04 + 0.3 * (found.excess if found else 0)), 4)
    if found:
        upper = QRect(box.left() + 4, box.top() + 1, box.width() - 8, box.height() // 2)
        write(painter, upper, f"{found.share:.0%}", theme.colours().text, CENTRE, 0.85, bold=True)
        write(painter, upper.translated(0, upper.height() - 2), found.words, theme.colours().text, CENTRE, 0.8)


def _heading(source: str) -> str:
    return describe(source).title.replace(" ", "\n", 1)
