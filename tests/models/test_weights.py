"""Downloads, from a stand-in for the hub on this machine."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import close_session, constants, try_to_load_from_cache

from msnn_gui.errors import Cancelled
from msnn_gui.models import weights
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress

CONTENT = bytes(range(251)) * 400
FILE = weights.WeightsFile("onnx/model.bin", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
PIECE = 30_000


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        faults = self.server.faults
        fault = faults.pop(0) if len(faults) > 1 else faults[0]
        start = int(self.headers.get("Range", "=0-").split("=")[1][:-1]) if fault != "no ranges" else 0
        self.server.requests.append((start, dict(self.headers)))
        if isinstance(fault, int):
            return self.send_error(fault)
        if fault != "silent":
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", len(CONTENT) - start)
            self.end_headers()
            body = CONTENT[start:]
            self.wfile.write(
                {"cut": body[:PIECE], "stalled": body[:PIECE], "empty": b"", "garbled": body[::-1]}.get(fault, body)
            )
        return fault in ("silent", "stalled") and self.server.finished.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.finished = [], threading.Event()
        address = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        settings = {"HF_HUB_CACHE": tmp_path / "hub", "HF_ASSETS_CACHE": tmp_path / "assets", "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HUGGINGFACE_CO_URL_TEMPLATE": address, "HF_HUB_DOWNLOAD_TIMEOUT": 60}).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("NO_PROXY", "*")
        monkeypatch.delenv("MSNN_SKIP_MODELS", raising=False)
        monkeypatch.setattr(
            weights, "MODELS", {"toy": weights.Weights("toy", "Toy", "", "toys/toy", "a" * 40, (FILE,))}
        )
        close_session()

        def fetch(*faults, progress=None):
            server.faults = list(faults) or [None]
            return weights.locate("toy", progress or Progress())[0].read_bytes()

        server.fetch = fetch
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.finished.set()
        server.shutdown()
    close_session()


def test_one_anonymous_request_puts_it_in_the_usual_cache(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "private")
    assert hub.fetch() == hub.fetch() == CONTENT
    ((_, headers),) = hub.requests
    assert "Authorization" not in headers and "hf_hub" not in headers["User-Agent"]
    assert try_to_load_from_cache("toys/toy", FILE.path, revision="a" * 40)


@pytest.mark.parametrize(
    ("fault", "cause"), [("empty", "cut short"), ("garbled", "damaged"), (429, "too many requests"), (503, "error 503")]
)
def test_a_failed_download_is_named_and_the_next_one_recovers(hub, fault, cause):
    with pytest.raises(Unavailable, match=cause):
        hub.fetch(fault)
    assert hub.fetch() == CONTENT


def test_a_silent_host_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
    with pytest.raises(Unavailable, match="cannot be reached"):
        hub.fetch("silent")


def test_offline_mode_asks_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(Unavailable, match="not on this computer"):
        hub.fetch()
    assert not hub.requests


def test_a_download_that_keeps_breaking_goes_on_by_itself(hub):
    assert hub.fetch("cut") == CONTENT
    assert [start for start, _ in hub.requests] == [0, PIECE, 2 * PIECE, 3 * PIECE]


@pytest.mark.parametrize(("server", "start"), [(None, PIECE), ("no ranges", 0)])
def test_cancel_does_not_wait_and_the_next_attempt_resumes(hub, server, start):
    progress = Progress(lambda stage, done, total: done == PIECE // 1000 and progress.cancel())
    with pytest.raises(Cancelled):
        hub.fetch("stalled", progress=progress)
    assert hub.fetch(server) == CONTENT
    assert hub.requests[-1][0] == start


def test_a_file_that_was_damaged_later_is_fetched_again(hub):
    hub.fetch()
    weights.locate("toy", Progress())[0].write_bytes(CONTENT[:-1])
    assert hub.fetch() == CONTENT


def test_a_chosen_folder_is_remembered_and_needs_no_network(hub, tmp_path):
    (tmp_path / "models" / "toy").mkdir(parents=True)
    (tmp_path / "models" / "toy" / "model.bin").write_bytes(CONTENT)
    assert weights.use_folder(tmp_path / "models") == ["toy"]
    assert (hub.fetch(), hub.requests) == (CONTENT, [])


def test_the_window_downloads_a_large_model_only_after_a_yes(hub, monkeypatch):
    monkeypatch.setattr(weights, "LARGE_BYTES", 1000)
    monkeypatch.setattr(weights, "ask_first", True)
    with pytest.raises(Unavailable, match="not been downloaded"):
        hub.fetch()
    assert weights.is_withheld("toy") and not hub.requests
    weights.set_answer("toy", True)
    assert hub.fetch() == CONTENT
