"""The real command line, with commands and a model that stop where a test wants to step in."""

import hashlib
import os
import signal
import sys
import threading
import time
from pathlib import Path


def wait_here():
    Path(f"reached-{os.getpid()}").touch()
    while not Path("go-on").exists():
        time.sleep(0.02)


def slow_converter(source, target):
    (target / "half").write_text("half")
    wait_here()


class Model:
    """It holds a temporary cut of the recording when it is given a part of one."""

    version = "1"

    def send(self, request):
        if request.media:
            assert request.media.path.exists()
        if request.settings.get("wait"):
            wait_here()
        return "[00:01-00:02] [MEDIA] The customer was charged twice."


def convert():
    from mediaqa.local.store import ModelSpec, ensure
    from tests.steadiness import driver

    print(ensure(ModelSpec("slow", Path("source").absolute(), (), converter=driver.slow_converter)))


def write():
    from mediaqa.storage.files import write_atomically

    def pieces():
        yield "new" * 10_000
        wait_here()

    write_atomically("out.txt", pieces())


def cut():
    from mediaqa.media.recording import open_recording
    from mediaqa.media.uploads import upload_copy

    with upload_copy(open_recording("call.wav"), 0, 10, "wav"):
        wait_here()


def compute():
    """Like a model, this native call does not return to Python when a signal comes."""
    from mediaqa.storage.scratch import scratch_folder

    with scratch_folder():
        threading.Timer(0.1, wait_here).start()
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)


def swallow():
    class Finalized:
        def __del__(self):
            wait_here()

    Finalized()
    print("went on")


def disguise():
    try:
        wait_here()
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


def interrupt_once_loading(model):
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))

    def hook(event, arguments):
        if event == "open" and f"{os.sep}{model}-" in str(arguments[0]) and not timer.ident:
            timer.start()

    sys.addaudithook(hook)


if __name__ == "__main__":
    from mediaqa.cli import app, main

    for command in (convert, write, cut, compute, swallow, disguise):
        app.command()(command)
    if model := os.environ.get("INTERRUPT_AT"):
        interrupt_once_loading(model)
    main()
