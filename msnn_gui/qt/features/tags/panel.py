"""The Tags section of the side bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import (
    QHideEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QMenu,
    QWidget,
)

from msnn_gui.project.edits import NO_IMAGES, Tag, united
from msnn_gui.project.tags import operations
from msnn_gui.project.tags.paths import lineage, parent_of, title_of
from msnn_gui.project.tags.stars import MOST_STARS
from msnn_gui.qt.commands.actions import button_for, fill
from msnn_gui.qt.features.tags.commands import TagCommands
from msnn_gui.qt.features.tags.suggestions import Suggestions
from msnn_gui.qt.features.tags.tree import COUNT, KEY, NAME, WAITING, TagTree
from msnn_gui.qt.widgets.basic import button, column, counted, framed, icon_button, label, row, tooltip
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.tags import Questions, Starred, Suggested, Tagged

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


class TagPanel(Panel):
    def __init__(self, window: "MainWindow", commands: TagCommands, suggestions: Suggestions) -> None:
        session = window.session
        super().__init__(session, session.edits_changed, session.request_changed, suggestions.changed)
        self._commands, self._suggestions, self._grid = commands, suggestions, window.browser.grid
        self._shown: tuple[object, object] = None, None
        self.tree = TagTree(session, commands)
        more = icon_button("more", "More about tags", "Import tags, or filter by stars", lambda: self._pop_up("", more))
        self.heading_buttons: list[QWidget] = [
            icon_button("plus", "New tags", commands.new.data(), commands.new.trigger),
            more,
        ]
        self.suggest = button("Suggestions", "Review the images proposed for your tags", self._suggest, "link")
        self.ask = button("Questions", "Answer for the few images that would teach the app most", self._ask, "link")
        advice = "Select some images and press T, or just name your categories. The app then suggests the rest."
        offers = row(button_for(commands.new, "New…"), button_for(commands.take_in, "Import…"), None)
        self._empty = framed(column(label(advice, "muted", wrap=True), offers, None, margins=(14, 2, 12, 8)))
        self._filled = framed(
            column(self.tree, row(self.suggest, self.ask, None, spacing=2), spacing=2, margins=(8, 0, 12, 4))
        )
        self.setLayout(column(self._empty, self._filled))
        self.tree.chosen.connect(self._choose)
        self.tree.menu_requested.connect(self._pop_up)

    def showEvent(self, event: QShowEvent) -> None:
        self._suggestions.wanted = True
        self._suggestions.learn()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._suggestions.wanted = False

    def forget(self) -> None:
        self._shown = None, None

    def refresh(self) -> None:
        edits, waiting = self.session.edits, self._suggestions.waiting
        if edits.tags is not self._shown[0] or waiting is not self._shown[1]:
            self._shown = edits.tags, waiting
            self._fill()
        if self.tree.hasFocus() and not edits.tags:
            self._grid.setFocus()
        self._empty.setVisible(not edits.tags)
        self._filled.setVisible(bool(edits.tags))
        self.tree.clearSelection()
        for term in self.session.filter:
            if isinstance(term, Tagged | Suggested) and (item := self.tree.items_by_path.get(term.path)):
                item.setSelected(True)

    def menu(self, path: str) -> QMenu:
        """For a tag, or for the tags at the top if the path is ""."""
        menu, session, commands = QMenu(self), self.session, self._commands
        edits, show = session.edits, self._suggestions.show

        def add(text: str, act: Callable[[], object], checked: bool | None = None, to: QMenu = menu) -> None:
            action = to.addAction(text, act)
            action.setCheckable(checked is not None)
            action.setChecked(bool(checked))

        def add_exclusive(text: str, parent: str) -> None:
            if len(tags := [edits.tags.get(each, Tag()) for each in operations.children(edits, parent)]) > 1:
                now = any(tag.exclusive for tag in tags)
                change = partial(operations.set_exclusive, parent=parent, exclusive=not now)
                add(text, partial(session.edit, "Change tags", change), now)

        if not path:
            fill(menu, [commands.new, commands.take_in, None])
            add("Show images without a tag", partial(session.add_term, Tagged("", lacking=True)))
            starred = menu.addMenu("Show starred")
            for term in map(Starred, range(1, MOST_STARS + 1)):
                add(term.title, partial(session.toggle_term, term), term in session.filter.terms, starred)
            add_exclusive("Only one top-level tag on an image", "")
            return menu
        if len(images := commands.targets()):
            add(f"Tag {counted(len(images), 'image')}", partial(commands.give, [path], images))
            add(f"Take from {counted(len(images), 'image')}", partial(commands.take, path, images))
            menu.addSeparator()
        add("Show suggestions", partial(show, Suggested(path)))
        add("Ask me questions", partial(show, Questions(self._family_of(path))))
        add("Show images without it", partial(session.add_term, Tagged(path, lacking=True)))
        menu.addSeparator()
        add("New tag inside…", partial(commands.ask, NO_IMAGES, f"{path}/"))
        add("Rename or move…\tF2", partial(commands.ask_to_rename, path))
        add("Merge into…", partial(commands.ask_to_merge, path))
        keys = menu.addMenu("Number key")
        for key in (*operations.KEYS, 0):
            change = partial(operations.set_key, path=path, key=key)
            add(
                str(key or "None"),
                partial(session.edit, "Number key", change),
                edits.tags.get(path, Tag()).key == key,
                keys,
            )
        add_exclusive("Only one of the tags inside on an image", path)
        add_exclusive("Only one of it and its siblings on an image", parent_of(path))
        add("Delete\tDel", partial(commands.delete, path))
        return menu

    def _fill(self) -> None:
        edits, waiting = self.session.edits, self._suggestions.waiting
        tagged = operations.members(edits)
        counts = dict.fromkeys(tagged, 0)
        for path, each in waiting.items():
            for step in lineage(path):
                counts[step] = counts.get(step, 0) + len(each.images)
        self.tree.show_paths(list(tagged))
        for path, item in self.tree.items_by_path.items():
            key, count = edits.tags.get(path, Tag()).key, counts[path]
            facts = [title_of(path), counted(len(tagged[path]), "image"), f"{count:,} suggested", f"key {key}"]
            facts = [fact for fact, applies in zip(facts, (1, 1, count, key), strict=True) if applies]
            item.setText(KEY, f"[{key}]" if key else "")
            item.setText(WAITING, f"+{count:,}" if count else "")
            item.setText(COUNT, f"{len(tagged[path]):,}")
            item.setData(NAME, Qt.ItemDataRole.AccessibleTextRole, ", ".join(facts))
            for place in (NAME, KEY, WAITING, COUNT):
                item.setToolTip(
                    place, tooltip("Show the suggestions" if place == WAITING and count else "\n".join(facts))
                )
        total = len(united(*(each.images for each in waiting.values())))
        self.suggest.setText(f"Suggestions ({total:,})" if total else "Suggestions")

    def _choose(self, path: str, clicked: int) -> None:
        session, term = self.session, Tagged(path)
        if clicked == WAITING and self.tree.items_by_path[path].text(WAITING):
            self._suggestions.show(Suggested(path))
        elif term in session.filter.terms or QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            session.toggle_term(term)
        else:
            others = (each for each in session.filter if not isinstance(each, Tagged | Suggested | Questions))
            session.set_filter(Filter((*others, term)))

    def _family_of(self, path: str) -> str:
        return path if operations.children(self.session.edits, path) else parent_of(path)

    def _suggest(self) -> None:
        self._suggestions.show(Suggested())

    def _ask(self) -> None:
        """About the tag last chosen, or else about the largest set of siblings."""
        paths = list(self.tree.items_by_path)
        parents = [parent_of(path) for path in paths if not self.tree.items_by_path[path].childCount()]
        parent = self._family_of(self.tree.path) if self.tree.path else max(set(parents), key=parents.count)
        self._suggestions.show(Questions(parent))

    def _pop_up(self, path: str, where: QPoint | QWidget) -> None:
        menu = self.menu(path)
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(where if isinstance(where, QPoint) else where.mapToGlobal(where.rect().bottomLeft()))
