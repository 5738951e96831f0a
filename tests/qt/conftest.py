import threading

import pytest

from msnn_gui.qt import jobs, theme


@pytest.fixture(autouse=True)
def no_thread_outlives_a_test(qapp):
    theme.apply("light")
    before = set(threading.enumerate())
    yield
    assert jobs.stop_all(), "a job ignored Cancel"
    assert set(threading.enumerate()) <= before
