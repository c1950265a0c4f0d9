"""The models folder, filled from a small hub of our own on the loopback address."""

import hashlib
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from huggingface_hub import constants

from mediaqa.errors import InputError, ModelError
from mediaqa.local.store import ModelSpec, ensure, is_ready
from mediaqa.local.whisper import load_whisper
from mediaqa.local.whisper.conversion import convert_whisper
from mediaqa.local.whisper.models import whisper_folder, whisper_spec

FILES = {"config.json": b'{"model_type": "bert"}', "onnx/model.onnx": bytes(range(256)) * 24_000}
SPEC = ModelSpec("example", "acme/example", tuple(FILES), optional_files=("absent.txt",))


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        content = FILES.get(self.path.split("/", 5)[-1])
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", hashlib.sha256(content or b"").hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return content or b""

    def do_GET(self):
        fault = self.server.fault if self.path.endswith(".onnx") else None
        if fault == "refuse":
            self.send_error(403)
        else:
            self.wfile.write(self.do_HEAD()[: 1000 if fault == "hang up" else None])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAQA_MODELS_DIR", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture
def hub(models, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.fault = [], None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    yield server
    server.shutdown()
    server.server_close()


def folders(models):
    return [path.name for path in models.iterdir() if path.is_dir()]


def test_a_download_states_its_size_and_shows_progress(hub, models, capsys):
    folder = ensure(SPEC)
    assert {name: (folder / name).read_bytes() for name in FILES} == FILES
    assert folders(models) == ["example-v1"]
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "acme/example (6 MB)" in printed.err
    assert "100%" in printed.err


def test_a_copied_folder_is_used_without_the_hub_and_without_writing(hub, tmp_path, monkeypatch):
    copy = shutil.copytree(ensure(SPEC), tmp_path / "offline" / "example-v1")
    monkeypatch.setenv("MEDIAQA_MODELS_DIR", str(copy.parent))
    hub.requests.clear()
    assert ensure(SPEC) == copy
    assert hub.requests == []
    assert list(copy.parent.iterdir()) == [copy]
    assert not is_ready(replace(SPEC, version=2))


@pytest.mark.parametrize("fault", ["refuse", "hang up"])
def test_a_failed_download_is_one_line_and_leaves_nothing(hub, models, monkeypatch, fault):
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # The client waits between its retries.
    hub.fault = fault
    with pytest.raises(ModelError, match="Cannot download acme/example") as raised:
        ensure(SPEC)
    assert "\n" not in str(raised.value)
    assert folders(models) == []
    hub.fault = None
    assert ensure(SPEC).is_dir()


def test_an_interrupt_leaves_nothing(hub, models, monkeypatch):
    def interrupted(repo, name, *, local_dir, **options):
        (local_dir / name).write_bytes(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ensure(SPEC)
    assert folders(models) == []


@pytest.mark.parametrize("content", [b"short", bytes(len(FILES["onnx/model.onnx"]))], ids=len)
def test_a_damaged_model_is_fetched_again(hub, content):
    (ensure(SPEC) / "onnx/model.onnx").write_bytes(content)
    assert not is_ready(SPEC)
    assert (ensure(SPEC) / "onnx/model.onnx").read_bytes() == FILES["onnx/model.onnx"]


def test_two_callers_download_once(hub):
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(ensure, [SPEC, SPEC])) == {SPEC.folder}
    assert sum(verb == "GET" and path.endswith(".onnx") for verb, path in hub.requests) == 1


def test_a_failed_conversion_says_why(hub, models):
    with pytest.raises(ModelError, match="not a Whisper model"):
        ensure(replace(SPEC, converter=convert_whisper))
    assert folders(models) == []


def test_a_models_folder_that_cannot_be_written(hub, models):
    models.write_text("a file in the folder's place")
    with pytest.raises(ModelError, match="MEDIAQA_MODELS_DIR"):
        ensure(SPEC)


def test_whisper_is_named_by_size_by_repository_or_by_folder(tmp_path):
    assert whisper_spec("turbo").repo == "openai/whisper-large-v3-turbo"
    assert whisper_spec("openai/whisper-base") == whisper_spec("base")
    assert whisper_spec("acme/calls").repo == "acme/calls"
    assert load_whisper(str(whisper_folder("base"))).folder.samefile(whisper_folder("base"))
    assert load_whisper("base") is load_whisper("base")
    with pytest.raises(InputError, match="tiny, base, small"):
        whisper_spec("huge")
    with pytest.raises(InputError, match="holds no Whisper model"):
        whisper_spec(str(tmp_path))


def test_a_folder_with_broken_weights_is_a_model_error(tmp_path):
    for name in ("config.json", "tokenizer.json", "model.bin"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(ModelError, match="Cannot load"):
        load_whisper(str(tmp_path))


def test_damage_in_the_middle_of_a_file_is_found(hub, monkeypatch):
    with (ensure(SPEC) / "onnx/model.onnx").open("r+b") as file:
        file.seek(3_000_000)
        file.write(bytes(512))
    assert not is_ready(SPEC)
    monkeypatch.setattr("mediaqa.local.store._SMALL_BYTES", 1000)
    assert is_ready(SPEC)
    assert (ensure(SPEC, thorough=True) / "onnx/model.onnx").read_bytes() == FILES[
        "onnx/model.onnx"
    ]
