"""The scenarios of benchmarks.window, played inside the running app."""

import json
import sys
import time
from collections import defaultdict

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from msnn_gui.project.tags import operations as tags
from msnn_gui.qt import app
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.fields import Where
from msnn_gui.workspace.terms.search import Search

QUERIES = """horse, sunset over water, a red car, snow, people on a beach, tiger, old stone building, flowers,
a bird in flight, sailing boat, mountain lake, street at night, polar bear, coral reef, train, desert, garden,
aeroplane, statue, forest""".replace("\n", " ").split(", ")


def play(options):
    def instead_of_waiting_for_a_user(*_):
        driver = Driver(next(w for w in QApplication.topLevelWidgets() if w.inherits("QMainWindow")), options)
        getattr(driver, options.scenario)()
        driver.result["closed"] = time.time()
        print(json.dumps(driver.result), flush=True)
        driver.window.close()
        return 0

    QApplication.exec = instead_of_waiting_for_a_user
    sys.exit(app.main([]))


class Driver(QObject):
    def __init__(self, window, options):
        super().__init__()
        sys.excepthook = sys.__excepthook__
        self.window, self.options, self.repeats = window, options, 5 if options.quick else 20
        self.session, self.grid = window.session, window.browser.grid
        self.result = {"seconds": defaultdict(list), "stalls": defaultdict(float), "facts": {}}
        self.clock, self.own_clock = (time.process_time, time.thread_time) if options.cpu else [time.perf_counter] * 2
        self.paints, self.action, self.beat = 0, "", self.own_clock()
        for widget in (window.welcome, self.grid.viewport()):
            widget.installEventFilter(self)
        self.heart = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=self.note_stall)
        self.heart.start()
        self.wait(lambda: self.paints)
        self.result["painted"] = time.time()

    def eventFilter(self, watched, event):
        self.paints += event.type() == QEvent.Type.Paint
        return False

    def note_stall(self):
        gap, self.beat = self.own_clock() - self.beat, self.own_clock()
        self.result["stalls"][self.action] = max(self.result["stalls"][self.action], gap)

    def wait(self, condition):
        while not condition():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            if self.window.welcome.problem.isVisible():
                sys.exit(self.window.welcome.problem.text())

    def rest(self, seconds):
        end = time.perf_counter() + seconds
        self.wait(lambda: time.perf_counter() > end)

    def time(self, action, act, done=lambda: True, began=None):
        self.action, self.beat = action, self.own_clock()
        began = began or self.clock()
        act()
        self.wait(done)
        if self.grid.isVisible():
            paints = self.paints
            self.grid.viewport().update()
            self.wait(lambda: self.paints > paints)
        self.result["seconds"][action].append(self.clock() - began)
        self.rest(0.03)  # panels that follow a moment later count towards the stall

    def idle(self):
        return not self.session.busy

    def arranged(self):
        return not (self.session.jobs["scored"].busy or self.session.jobs["clusters"].busy)

    def open_folder(self):
        options, runner = self.options, self.session.runner
        if options.sources is not None:
            runner.default_sources = tuple(filter(None, options.sources.split(",")))
        self.window.files.open(options.folder, options.captions)
        if options.vectors:
            self.session.choose(vector_files=tuple(path.resolve() for path in options.vectors))

    def start(self):
        pass

    def open(self):
        began, cache = self.clock(), "empty cache" if self.options.cold else "cache as found"
        self.time(f"Open ({cache}): first pictures", self.open_folder, lambda: self.window.listing.sections)
        self.time(f"Open ({cache}): first clusters", tuple, lambda: self.session.arrangement, began)
        self.time(f"Open ({cache}): every source", tuple, self.idle, began)

    def use(self):
        self.time("Reopen, clusters on screen", self.open_folder, lambda: self.session.arrangement)
        self.time("Then, until search is ready", tuple, self.all_idle)
        session, editor, browser = self.session, self.window.editor, self.window.browser
        groups = session.arrangement.groups
        self.result["facts"] = {"images": len(session.collection.pictures), "clusters": len(groups)}
        self.grid.scroll_to(self.grid.cells.height // 3)
        self.drag("Move θ", browser.sliders.theta, 0)
        self.drag("Move the smallest k", browser.sliders.sizes, 0)
        self.drag("Move the largest k", browser.sliders.sizes, 1)

        self.grid.unfold_all(True)
        for step in range(10 * self.repeats):
            top = self.grid.top + 120 if step % 20 else self.grid.cells.height * step // (10 * self.repeats)
            self.time("Scroll", lambda top=top: self.grid.scroll_to(top))
        self.grid.unfold_all(False)

        for turn in range(self.repeats):
            groups = session.arrangement.groups
            group, other = groups[turn % len(groups)], groups[(turn + 1) % len(groups)]
            self.time("Select a cluster", lambda group=group: session.reveal_group(group))
            self.time("Select images", lambda group=group: session.select_images(group.members[:5], group=group))
            self.time("Edit (move images)", lambda other=other: editor.move(other), self.idle)
            self.time("Undo", session.undo, self.idle)
            session.select_images(group.members[:50], group=group)
            self.time("Tag", lambda turn=turn: self.tag(f"Tag {turn}"), self.idle)
            self.time("Filter by a field", lambda turn=turn: session.add_term(self.some_of(turn)), self.idle)
            session.set_filter(Filter())
            later = "" if turn else ", the first time"
            self.time(f"Search{later}", lambda turn=turn: session.add_term(Search(QUERIES[turn])), self.idle)
            session.select_images(group.members[:1])
            self.time(f"Find similar{later}", self.window.commands.similar.trigger, self.idle)
            session.set_filter(Filter())
            self.wait(self.idle)
        for title in self.options.tabs:
            self.time(f"Open the {title} tab", lambda title=title: browser.page(title), self.all_idle)

    def all_idle(self):
        from msnn_gui.qt.jobs import Job

        return not any(job.busy for job in self.window.findChildren(Job))

    def tag(self, name):
        self.session.edit("Tag", lambda edits: tags.add(edits, {name: self.session.selection}))

    def some_of(self, turn):
        fields = self.session.collection.fields
        name = "creator" if "creator" in fields.names else "format"
        return Where(f"{name}={fields[name].text(turn)}")

    def drag(self, action, slider, handle):
        start = slider.handle_centre(handle).toPoint()
        QTest.mousePress(slider, Qt.MouseButton.LeftButton, pos=start)
        for step in range(2 * self.repeats):  # over the whole travel, on positions that are all new
            point = QPoint(round(slider.width() * (step + 0.5) / (2 * self.repeats)), start.y())
            before = list(slider.values)
            self.time(action, lambda point=point: QTest.mouseMove(slider, point), self.arranged)
            if slider.values == before:  # held up by the other handle
                self.result["seconds"][action].pop()
            elif self.session.runner.is_naming:
                self.time("Then, until every cluster is named", tuple, self.idle)
        QTest.mouseRelease(slider, Qt.MouseButton.LeftButton, pos=start)
        self.session.choose(theta=None, k_min=None, k_max=None)
        self.wait(self.idle)

    def stop(self):
        from msnn_gui.qt.jobs import stop_all

        self.open_folder()
        self.rest(1.5)
        self.time("Cancel, until the workers have ended", self.window.status.progress.cancel, lambda: stop_all(0))
        self.session.resume()
        self.rest(1)
