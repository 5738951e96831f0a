import threading

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from msnn_gui.errors import UserError
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.time_left import Pace, in_words


def held(started, released, value):
    def work(progress):
        started.set()
        while not released.wait(0.005):
            progress.check()
        return value

    return work


def test_the_newest_request_wins_and_arrives_on_the_gui_thread(qtbot):
    job, results = Job(), []
    job.start(held(started := threading.Event(), threading.Event(), "old"), results.append)
    started.wait()
    job.start(lambda _: "new", lambda value: results.append((value, threading.current_thread())))
    qtbot.waitUntil(lambda: not job.busy)
    assert results == [("new", threading.main_thread())]


def test_following_delivers_what_was_running_and_then_the_last(qtbot):
    job, results, started, released = Job(), [], threading.Event(), threading.Event()
    job.follow(held(started, released, 0), results.append)
    started.wait()
    for value in (1, 2, 3):
        job.follow(lambda _, value=value: value, results.append)
    released.set()
    qtbot.waitUntil(lambda: not job.busy)
    assert results == [0, 3]


def test_a_user_error_is_reported_and_any_other_is_raised(qtbot):
    def refuse(_):
        raise UserError("no")

    job = Job()
    with qtbot.waitSignal(job.failed) as failure:
        job.start(refuse, print)
    assert failure.args == ["no"]
    with qtbot.captureExceptions() as raised:
        job.start(lambda _: 1 / 0, print)
        qtbot.waitUntil(lambda: not job.busy)
    assert raised[0][0] is ZeroDivisionError


def test_deleting_a_job_stops_its_worker(qtbot):
    job, started = Job(), threading.Event()
    job.start(held(started, threading.Event(), 0), print)
    started.wait()
    job.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(lambda: not any(thread.name == "job" for thread in threading.enumerate()))


def test_time_left_follows_the_recent_pace_of_the_present_stage():
    pace = Pace()
    assert pace.seconds_left("a", 0, 1000, 0) is None
    pace.seconds_left("a", 500, 1000, 1)  # these were cached
    estimates = [pace.seconds_left("a", 500 + 5 * second, 1000, 1 + second) for second in range(1, 21)]
    assert estimates[-1] == 80
    assert pace.seconds_left("b", 600, 1000, 22) is None
    assert [in_words(s) for s in (2, 31, 80, 6000)] == [
        "a few seconds left",
        "about 30 s left",
        "about 1 min left",
        "about 1 h 40 min left",
    ]
