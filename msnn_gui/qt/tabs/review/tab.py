"""The Review tab: what is left to clean, kind by kind, in the one grid."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QSizePolicy, QStackedWidget, QWidget

from msnn_gui.explore.review import findings as kinds
from msnn_gui.explore.review.findings import KINDS, Finding, Kind, images_of, runs, summary
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.grid.listing import Cell, Listing, Section
from msnn_gui.qt.grid.view import GridView
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.review.compare import compare
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.qt.widgets.banners import Offer
from msnn_gui.qt.widgets.basic import ElidedLabel, EmptyState, button, column, framed, label, literal, row, show_dialog
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.qt.widgets.segments import Segments
from msnn_gui.workspace.review.decisions import to_keep

ZOOM = 124
KEEP = "Keep one", "Keep the selected image, or else the first, and set the others aside (Y)"
ASIDE = "Set aside", "Leave out of the clusters and the clean subset. No file is deleted. (Y)"
# What accepting one finding is called, and what accepting all is. Variants and bursts are judged one by one.
ACCEPT = {
    kinds.COPIES: (*KEEP, "Set all extras aside"),
    kinds.VARIANTS: (*KEEP, ""),
    kinds.BURSTS: (*KEEP, ""),
    kinds.POOR: (*ASIDE, "Set all aside"),
    kinds.WRONG_LABELS: ("Accept", "Give it the suggested label in the exports. No file moves. (Y)", "Accept all"),
    kinds.LEAKS: ("Keep one split", "Set aside those that are not in the marked image's split (Y)", "Mend all"),
    kinds.CONFLICTS: ("Use this label", "Give them all the label of the selected image, or else the first (Y)", ""),
    kinds.ODD_CAPTIONS: (*ASIDE, ""),
}


class ReviewPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.state = session, ReviewState.of(session)
        self.kind, self._picked = KINDS[0], False
        self.runs: list[list[Finding]] = []  # of each section
        self.shows_dismissed = False
        self.listing = Listing(session, self)
        self.grid = GridView(self.listing, ZOOM)
        self.grid.setAccessibleName("Images to review")
        self.grid.setAcceptDrops(False)
        self.grid.set_crop(False)  # or it would hide crops and borders
        self.grid.picked.connect(lambda: setattr(self, "_picked", True))  # a later list must not replace this one

        self.summary = ElidedLabel(role="heading")
        self.options = button("Options", "Where labels and splits come from, and what was dismissed", list, "flat")
        self.options.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._fill_options, menu))
        self.save_button = button(
            "Save as page…", "Save what is left as a web page with pictures", self._ask_path, "flat"
        )
        self.export_button = button("Clean subset…", "Export a dataset without what is set aside", self._export, "flat")
        self._segments = Segments({kind.title: kind.hint for kind in KINDS})
        self._segments.chosen.connect(lambda title: self.pick(next(kind for kind in KINDS if kind.title == title)))
        self.tabs = {kind: self._segments.buttons[kind.title] for kind in KINDS}
        self._hint = label(role="hint", wrap=True)
        self.all_button = button(
            "Accept all", "For this whole list. No file changes, and you can undo it.", self._accept_all
        )
        self.saving = Job(self)
        self.saving.failed.connect(session.notified)
        progress = ProgressStrip(*self.state.jobs.values(), self.saving, cancel=self.state.stop)
        self.resume_button = button("Carry on", "Carry on from where the review was stopped", self.state.resume)
        self.empty, self._pages = EmptyState(), QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self.grid)
        advice = row(self._hint, self.all_button)
        advice.setStretch(0, 1)
        top = row(self.summary, None, self.resume_button, self.options, self.save_button, self.export_button, spacing=2)
        bar = framed(
            column(top, row(self._segments, None), advice, progress, spacing=6, margins=(16, 6, 12, 8)), "strip"
        )
        bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(layout := column(bar, framed(column(self._pages), "canvas"), spacing=0))
        layout.setStretch(1, 1)
        self.state.changed.connect(self._show)
        for job in self.state.jobs.values():
            job.busy_changed.connect(self._describe)
        session.folder_changed.connect(self._start_afresh)
        session.collection_changed.connect(self._show)
        for signal in (session.analysis_changed, session.arrangement_changed):
            signal.connect(self._describe)

    def showEvent(self, event: QShowEvent) -> None:
        self.state.want(self, True)
        self._show()

    def hideEvent(self, event: QHideEvent) -> None:
        self.state.want(self, False)

    def pick(self, kind: Kind) -> None:
        self.kind, self._picked = kind, True
        self._show()
        if self.runs:  # so that Y and N have something to answer, and not what was selected in another list
            self.listing.pick(Place(0, 0))

    def accept_selected(self) -> None:
        self._decide(self.selected(), accept=True)

    def dismiss_selected(self) -> None:
        self._decide(self.selected(), accept=False)

    def selected(self) -> list[Finding]:
        """The finding that the cursor is in, or all that a wider selection touches."""
        place, selection = self.listing.cursor(), self.session.selection
        if place is None:
            return []
        if self.kind is not kinds.POOR and np.isin(selection, self.listing.sections[place.section].members).all():
            return self.runs[place.section]
        chosen = set(selection.tolist())
        return [one for run in self.runs for one in run if not chosen.isdisjoint(one.subjects.tolist())]

    def save(self, path: Path) -> None:
        from msnn_gui.workspace.review.page import save_page

        if review := self.state.review:
            self.saving.start(partial(save_page, review, path), lambda _: self.session.notified.emit(f"Saved {path}"))

    def _decide(self, found: Sequence[Finding], accept: bool) -> None:
        """Then go on to the next."""
        if not found:
            return
        self._picked, everything = True, [one for run in self.runs for one in run]
        at = everything.index(found[0])
        if accept:
            self.state.accept(found, self.session.selection)
        else:
            self.state.dismiss(found, not self.shows_dismissed)
        places = [Place(section, position) for section, run in enumerate(self.runs) for position in range(len(run))]
        if places:
            self.listing.pick(place := places[min(at, len(places) - 1)])
            self.grid.bring_into_view(place)
        else:
            self.session.select_groups([])

    def _accept_all(self) -> None:
        self._picked = True
        self.state.accept([one for run in self.runs for one in run], self.session.selection)

    def _start_afresh(self) -> None:
        self._picked = self.shows_dismissed = False

    def _listed(self) -> kinds.Findings:
        review = self.state.review
        if not review or review.result.collection is not self.session.collection:
            return {}
        return review.dismissed if self.shows_dismissed else review.left

    def _show(self) -> None:
        if not self.isVisible() and self.listing.cursor() is None:  # the viewer may be stepping through it
            self.runs = []
            self.listing.show([], self.listing.topic)
            return
        listed = self._listed()
        if not self._picked:
            self.kind = next((kind for kind, found in listed.items() if found), KINDS[0])
        self.runs = runs(listed.get(self.kind, ()))
        topic = self.session.folder, self.kind, self.shows_dismissed
        self.listing.show([self._section(run) for run in self.runs], topic, 2)
        self._describe()

    def _describe(self) -> None:
        listed, kind, analysis = self._listed(), self.kind, self.session.analysis
        stopped, count = self.state.reviewer.stopped, sum(map(len, listed.values()))
        waiting = not stopped and (self.state.busy or not (analysis and analysis.complete))
        what = "marked as not a problem" if self.shows_dismissed else "so far" if waiting else "left to review"
        self.summary.setText(f"{count:,} {what}" if count else "Looking…" if waiting else f"Nothing {what}")
        self.summary.setAccessibleDescription(summary(listed))
        for each, tab in self.tabs.items():
            tab.setText(f"{each.title} {len(listed.get(each, ())):,}")
            tab.setVisible(bool(listed.get(each)) or each is kind)
        self._segments.mark(kind.title)
        self._segments.setVisible(count > 0)
        other = "L gives another label, " * (kind in (kinds.WRONG_LABELS, kinds.CONFLICTS))
        self._hint.setText(f"{kind.hint} Y accepts, {other}and N says that it is not a problem.")
        self._hint.setVisible(bool(self.runs) and not self.shows_dismissed)
        self.all_button.setText(ACCEPT[kind][2])
        self.all_button.setAccessibleName(ACCEPT[kind][2] or "Accept all")
        self.all_button.setVisible(bool(self.runs and ACCEPT[kind][2]) and not self.shows_dismissed)
        self.resume_button.setVisible(stopped)
        self.save_button.setEnabled(bool(listed))
        self.export_button.setEnabled(self.session.arrangement is not None)
        checked = ", ".join(each.many.removeprefix("sets of ") for each in listed)
        if count:
            self.empty.say(f"{kind.counted(0).capitalize()} left", "Choose another list above.", "tick")
        elif stopped or waiting:
            self.empty.say("The review was stopped" if stopped else "Looking…", icon="search")
        else:
            hidden = " Only the images that pass the filter are listed." if self.session.matches else ""
            self.empty.say(f"Nothing {what}", f"Checked for: {checked}.{hidden}", "tick")
        self._pages.setCurrentWidget(self.grid if self.runs else self.empty)

    def _section(self, run: list[Finding]) -> Section:
        first, kind, images = run[0], run[0].kind, images_of(run)
        text, tip, _ = ACCEPT[kind]
        other = (
            ("Review again", "List it again (N)") if self.shows_dismissed else ("Not a problem", "Remember that (N)")
        )
        buttons = [Offer(text, tip, partial(self._decide, run, True)), Offer(*other, partial(self._decide, run, False))]
        if kind.is_set:
            buttons.insert(
                0, Offer("Compare", "Side by side, with one zoom (C)", lambda: compare(self, self.state, images))
            )

        def cell(position: int) -> Cell:
            image, review = int(images[position]), self.state.review
            file, remark = self.listing.pictures[image].file, "" if kind is kinds.POOR else first.remarks[position]
            if kind in (kinds.WRONG_LABELS, kinds.CONFLICTS) and review:
                remark = review.label_of(image)
            if not kind.is_set:
                file = file.rpartition("/")[2]
            kept = kind.is_set and image in to_keep(first, self.session.selection)
            suspect = not position and kind in (kinds.WRONG_LABELS, kinds.ODD_CAPTIONS)
            badge = "Check" if suspect else ("Use" if kind is kinds.CONFLICTS else "Keep") if kept else ""
            return Cell((remark, file) if remark else (file,), badge, suggested=suspect)

        facts = None if kind.is_set or kind is kinds.POOR else ""
        key = None if kind is kinds.POOR else int(images[0])
        return Section(
            first.title, images, facts=facts, buttons=tuple(buttons), cell=cell, foldable=kind.is_set, key=key
        )

    def _fill_options(self, menu: QMenu) -> None:
        menu.clear()
        state, review = self.state, self.state.review
        for key, title, names, used in (
            ("labels", "&Labels from", state.sources_of_labels(), review and review.labels),
            ("splits", "&Splits from", state.sources_of_splits(), review and review.splits),
        ):
            choices = menu.addMenu(title)
            choices.setEnabled(bool(names))
            for name in ("", *names):
                found = f"Whatever is found ({used.field})" if used and used.guessed else "Whatever is found"
                action = choices.addAction(literal(name or found), partial(state.choose, **{key: name}))
                action.setCheckable(True)
                action.setChecked(name == state.choices.get(key, ""))
        action = menu.addAction("Show what is &not a problem", self._turn_over)
        action.setCheckable(True)
        action.setChecked(self.shows_dismissed)

    def _turn_over(self) -> None:
        self.shows_dismissed, self._picked = not self.shows_dismissed, False
        self._show()

    def _export(self) -> None:
        from msnn_gui.qt.dialogs.export import ExportDialog

        show_dialog(ExportDialog(self.session, (), self.window(), format_name="dataset"))

    def _ask_path(self) -> None:
        name = f"Review of {self.session.folder.name if self.session.folder else ''}.html"
        dialog = QFileDialog(self, "Save as page", str(Path.home() / name), "Web pages (*.html)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("html")
        dialog.fileSelected.connect(lambda chosen: self.save(Path(chosen)))
        show_dialog(dialog)
