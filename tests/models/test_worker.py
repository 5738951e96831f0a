import os
import signal
import subprocess
import sys
import threading

import pytest

from msnn_gui.errors import Cancelled
from msnn_gui.models import inference
from msnn_gui.models.inference import encode_texts
from msnn_gui.models.weights import Unavailable, locate
from msnn_gui.progress import Progress

TEXTS = [f"picture number {number}" for number in range(30)]


@pytest.fixture(autouse=True)
def small_model():
    try:
        locate("meaning", Progress())
    except Unavailable as error:
        pytest.skip(str(error))


class Acting(Progress):
    """Does something at the tenth check."""

    def __init__(self, act):
        super().__init__()
        self.act, self.checks = act, 0

    def check(self):
        self.checks += 1
        if self.checks == 10:
            self.act()
        super().check()


def test_a_crash_is_logged_and_loses_nothing(caplog):
    expected = encode_texts("meaning", TEXTS, Progress())
    assert (encode_texts("meaning", TEXTS, Acting(inference._worker().process.kill)) == expected).all()
    assert "stopped" in caplog.text


def test_a_worker_that_keeps_crashing_is_reported_and_the_next_call_works(monkeypatch, tmp_path):
    inference.stop()
    (tmp_path / "onnxruntime.py").write_text("import os; os._exit(7)")
    with monkeypatch.context() as broken, pytest.raises(Unavailable, match="stopped, with code 7"):
        broken.syspath_prepend(tmp_path)
        encode_texts("meaning", TEXTS, Progress())
    assert len(encode_texts("meaning", TEXTS, Progress())) == len(TEXTS)


@pytest.mark.skipif(sys.platform == "win32", reason="no signal there pauses a process")
def test_cancel_does_not_wait_for_the_worker_and_its_late_answers_go_to_nobody():
    expected, worker = encode_texts("meaning", TEXTS[-2:], Progress()), inference._worker().process.pid
    progress = Acting(lambda: progress.cancel())
    os.kill(worker, signal.SIGSTOP)
    try:
        with pytest.raises(Cancelled):
            encode_texts("meaning", TEXTS, progress)
    finally:
        os.kill(worker, signal.SIGCONT)
    assert (encode_texts("meaning", TEXTS[-2:], Progress()) == expected).all()


def test_threads_get_their_own_answers():
    expected, found = encode_texts("meaning", TEXTS, Progress()), {}

    def ask(start):
        found[start] = encode_texts("meaning", TEXTS[start::3], Progress())

    threads = [threading.Thread(target=ask, args=[start]) for start in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert all((found[start] == expected[start::3]).all() for start in range(3))


def test_a_plain_script_runs_once_and_never_loads_the_runtime(tmp_path):
    (tmp_path / "script.py").write_text(
        "import sys\n"
        "from msnn_gui.models.inference import Progress, encode_texts\n"
        "print(encode_texts('meaning', ['a dog'], Progress()).shape, 'onnxruntime' in sys.modules)\n"
    )
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "numpy.py").write_text("raise SystemExit('the working folder was imported from')")
    output = subprocess.check_output([sys.executable, tmp_path / "script.py"], cwd=tmp_path / "photos", text=True)
    assert output == "(1, 384) False\n"
