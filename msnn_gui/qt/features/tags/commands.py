"""Giving and arranging tags, and setting stars: from menus, keys, the side bar and the inspector."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project.edits import NO_IMAGES, without
from msnn_gui.project.tags import operations, stars
from msnn_gui.project.tags.paths import Spelling, in_order, is_within, meant_by, name_of, title_of
from msnn_gui.qt.commands.actions import command, fill
from msnn_gui.qt.features.tags.dialogs import HOW_TO_TYPE, ImportDialog, TagDialog
from msnn_gui.qt.grid.listing import Cell
from msnn_gui.qt.widgets.basic import counted, literal, show_dialog
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.tags import Questions, Suggested, Tagged

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


class TagCommands(QObject):
    created = Signal()  # some tag is new
    about_to_tag = Signal(object)  # these images

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        session, add = window.session, partial(command, window)
        self.add = add("Add a &tag…", "Tag the selection, or else all that the filter shows", self.ask, "T", icon="tag")
        self.new = add(
            "&New tags…", "Name some categories; the app suggests their images", partial(self.ask, NO_IMAGES)
        )
        self.take_in = add("&Import tags…", "From keywords, subfolders, a field or a table", self._import)
        self._keys = [add("", "Give or take this tag", partial(self._press, key), str(key)) for key in operations.KEYS]
        ratings = [
            add("★" * count or "No stars", "Rate the selection", partial(self.set_stars, count), f"Alt+{count}")
            for count in range(stars.MOST_STARS + 1)
        ]
        self.keyed, rating = fill(QMenu("Tag with", window), self._keys), fill(QMenu("Stars", window), ratings)
        self._for_selection = [*self._keys, *ratings]
        window.commands.add(self.add, "either", lambda: self._has_selection() or session.matches)
        window.commands.add(self.keyed.menuAction(), "either", lambda: self._has_selection() and self._paths_by_key())
        window.commands.add(rating.menuAction(), "either", self._has_selection)
        fill(window.menus["Edit"], [self.new, self.take_in])
        self.marks = add("Tags on thumbnails", "Show each image's stars and tags in the grid", self._toggle_marks)
        self.marks.setCheckable(True)
        self.marks.setChecked(session.preferences.get("tag marks", True))
        window.menus["View"].addAction(self.marks)
        window.listing.decorators["tags"] = self._marked
        session.edits_changed.connect(window.browser.grid.viewport().update)
        for changed in (session.edits_changed, session.selection_changed, session.collection_changed):
            changed.connect(self._enable)
        self._enable()

    def give(self, paths: list[str], images: Indices) -> None:
        known, names = set(self._session.edits.tags), ", ".join(f"“{title_of(path)}”" for path in paths)
        report = f"Tagged {counted(len(images), 'image')} {names}" if len(images) else f"Made {names}"
        self.about_to_tag.emit(images)
        self._session.edit("Tag", lambda edits: operations.add(edits, dict.fromkeys(paths, images)), report)
        if self._session.edits.tags.keys() - known:
            self.created.emit()

    def give_typed(self, text: str, images: Indices) -> None:
        """Raises `UserError` if the text names no tag."""
        if not (paths := meant_by(text, self._session.edits.tags)):
            raise UserError("A tag needs a name.")
        self.give(paths, images)

    def take(self, path: str, images: Indices) -> None:
        report = f"Took “{title_of(path)}” from {counted(len(images), 'image')}"
        self._session.edit("Remove tag", lambda edits: operations.remove(edits, path, images), report)

    def set_stars(self, count: int) -> None:
        images = self._session.chosen_images()
        report = f"Gave {counted(len(images), 'image')} {counted(count, 'star') if count else 'no stars'}"
        self._session.edit("Stars", lambda edits: stars.set_stars(edits, images, count), report)

    def targets(self) -> Indices:
        """The selection, or else all that the filter shows."""
        session = self._session
        return session.matches.images if session.matches and not self._has_selection() else session.chosen_images()

    def ask(self, images: Indices | None = None, text: str = "") -> None:
        chosen = self.targets() if images is None else images
        title = f"Tag {counted(len(chosen), 'image')}" if len(chosen) else "New tags"
        advice = HOW_TO_TYPE + " The app can suggest images from a name alone." * (not len(chosen))
        groups = self._session.selected_groups
        text = text or (
            groups[0].name.replace("/", " ") if len(chosen) and len(groups) == 1 and groups[0].named else ""
        )
        dialog = TagDialog(self._session, self._window, title, advice, partial(self.give_typed, images=chosen), text)
        if text.endswith("/"):
            dialog.entry.end(False)
        self._session.renumbered.connect(dialog.reject)
        show_dialog(dialog)

    def ask_to_rename(self, path: str) -> None:
        advice = "Change the part before a slash to move it. Give it another tag's name to merge the two."
        self._ask(f"Rename or move “{title_of(path)}”", advice, partial(self.rename, path), path)

    def ask_to_merge(self, path: str) -> None:
        def merge(text: str) -> None:
            tags = [other for other in in_order(self._session.edits.tags) if not is_within(other, path)]
            if (found := meant_by(text, tags))[1:] or not set(found) & set(tags):
                raise UserError(f"There is no other tag “{text.strip()}”.")
            self.rename(path, found[0])

        self._ask(f"Merge “{title_of(path)}” into", "Type part of another tag's name.", merge)

    def rename(self, path: str, typed: str) -> None:
        """Raises `UserError` if it cannot be done."""
        edits = self._session.edits
        renamed = operations.rename(edits, path, typed)
        new = Spelling(renamed.tags)(typed)
        merged = new != path and new in edits.tags
        report = f"Merged into “{title_of(new)}”" if merged else f"Now “{title_of(new)}”"
        if self._session.edit("Merge tags" if merged else "Rename tag", lambda _: renamed, report):
            self._drop_terms(path)

    def delete(self, path: str) -> None:
        report = f"Deleted the tag “{title_of(path)}”. You can undo this."
        if self._session.edit("Delete tag", lambda edits: operations.delete(edits, path), report):
            self._drop_terms(path)

    def _ask(self, title: str, advice: str, act: Callable[[str], object], text: str = "") -> None:
        show_dialog(TagDialog(self._session, self._window, title, advice, act, text))

    def _drop_terms(self, path: str) -> None:
        def is_about(term: object) -> bool:
            named = term.path if isinstance(term, Tagged | Suggested) else isinstance(term, Questions) and term.parent
            return bool(named and is_within(named, path))

        self._session.set_filter(Filter(tuple(term for term in self._session.filter if not is_about(term))))

    def _import(self) -> None:
        def take_in(tagged: dict[str, list[int]]) -> None:
            report = f"Imported {counted(len(tagged), 'tag')}"
            if self._session.edit("Import tags", lambda edits: operations.add(edits, tagged), report):
                self.created.emit()

        dialog = ImportDialog(self._session, self._window)
        dialog.chosen.connect(take_in)
        show_dialog(dialog)

    def _press(self, key: int) -> None:
        path, images = self._paths_by_key()[key], self._session.chosen_images()
        if len(without(images, self._session.edits.tags[path].images)):
            self.give([path], images)
        else:
            self.take(path, images)

    def _paths_by_key(self) -> dict[int, str]:
        return {tag.key: path for path, tag in self._session.edits.tags.items() if tag.key}

    def _has_selection(self) -> bool:
        return bool(len(self._session.selection) or self._session.selected_groups)

    def _enable(self) -> None:
        paths = self._paths_by_key()
        for key, action in zip(operations.KEYS, self._keys, strict=True):
            action.setText(literal(title_of(paths.get(key, ""))))
            action.setVisible(key in paths)
        for action in self._for_selection:
            action.setEnabled(self._has_selection())
        for action in (self.new, self.take_in):
            action.setEnabled(self._session.collection is not None)

    def _toggle_marks(self) -> None:
        self._session.preferences.set("tag marks", self.marks.isChecked())
        self._window.browser.grid.viewport().update()

    def _marked(self, image: int, cell: Cell) -> Cell:
        collection, edits = self._session.collection, self._session.edits
        if cell.mark or collection is None or not self.marks.isChecked():
            return cell
        count, names = stars.stars_at(collection, edits, image), ", ".join(map(name_of, edits.tags_of(image)))
        return cell._replace(mark=" ".join(filter(None, [f"★{count}" if count and names else "★" * count, names])))
