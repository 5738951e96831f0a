"""Downloads, in real processes, against a stand-in for the hub on this machine."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

CONTENT = bytes(range(256)) * 400
DIGEST = hashlib.sha256(CONTENT).hexdigest()
PROGRAM = f"""
import sys
from pathlib import Path
from msnn_gui.models import weights
from msnn_gui.progress import Progress
file = weights.WeightsFile("model.bin", {len(CONTENT)}, "{DIGEST}")
weights.MODELS = {{"toy": weights.Weights("toy", "Toy", "toys/toy", "a" * 40, (file,))}}
weights.PATIENCE_SECONDS = 2
progress = Progress(lambda *_: "cancel" in sys.argv and progress.cancel())
try:
    if "folder" in sys.argv:
        weights.use_folder(Path(sys.argv[-1]))
    print(len(weights.fetch("toy", progress)[0]))
except Exception as error:
    print(type(error).__name__, error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests += 1
        if self.server.fault == "silent":
            self.server.finished.wait()
            return
        self.send_response(200)
        for header in {"X-Repo-Commit": "a" * 40, "ETag": f'"{DIGEST}"', "Content-Length": len(CONTENT)}.items():
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write({"cut": CONTENT[:5000], "garbled": CONTENT[::-1]}.get(self.server.fault, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.finished = 0, threading.Event()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        environment |= {"HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}

        def fetch(*arguments, fault=None):
            server.fault, command = fault, [sys.executable, "-c", PROGRAM, *arguments]
            return subprocess.check_output(command, env=environment | {"NO_PROXY": "*"}, text=True, timeout=90).strip()

        server.fetch = fetch
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.finished.set()
        server.shutdown()


def test_once_downloaded_nothing_is_asked_again(hub):
    assert hub.fetch() == str(len(CONTENT))
    hub.requests = 0
    assert (hub.fetch(), hub.requests) == (str(len(CONTENT)), 0)


@pytest.mark.parametrize(("fault", "cause"), [("cut", "cut short"), ("garbled", "damaged"), ("silent", "reached")])
def test_a_failed_download_is_named_and_the_next_one_recovers(hub, fault, cause):
    message = hub.fetch(fault=fault)
    assert message.startswith("Unavailable") and cause in message
    assert hub.fetch() == str(len(CONTENT))


def test_cancel_does_not_wait_for_the_network(hub):
    assert hub.fetch("cancel", fault="silent") == "Cancelled"


def test_a_chosen_folder_is_remembered_and_needs_no_network(hub, tmp_path):
    (tmp_path / "models" / "toy").mkdir(parents=True)
    (tmp_path / "models" / "toy" / "model.bin").write_bytes(CONTENT)
    assert hub.fetch("folder", str(tmp_path / "models")) == hub.fetch() == str(len(CONTENT))
    assert hub.requests == 0
