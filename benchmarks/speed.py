"""Time a whole check beside a plain transcription of the same mono calls, turn about.

    python benchmarks/speed.py DATA [--calls 6]

The peer is faster-whisper with Whisper small, int8, word times and its default decoding. Both are
warmed up on another call. DATA holds claims-mono.jsonl and the calls that it names.

speedup   the peer's seconds over mediaqa's
realtime  seconds of audio that mediaqa checks per second
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path

import mediaqa
from mediaqa.local.device import runtime_options
from mediaqa.local.whisper.models import whisper_folder
from mediaqa.media.recording import open_recording


def main():
    from faster_whisper import WhisperModel

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--calls", type=int, default=6)
    args = parser.parse_args()
    threads = runtime_options()["intra_threads"]
    peer = WhisperModel(
        str(whisper_folder("small")), "cpu", compute_type="int8", cpu_threads=threads
    )
    lines = (args.data / "claims-mono.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["id"].endswith("-flawed")]
    rows = []
    for case in cases[: args.calls + 1]:
        recording = open_recording(args.data / case["recording"])
        started = time.perf_counter()
        samples = recording.read(0, recording.duration)
        list(peer.transcribe(samples, language="en", word_timestamps=True)[0])
        between = time.perf_counter()
        mediaqa.check(recording.path, "\n".join(claim["text"] for claim in case["claims"]))
        rows.append((between - started, time.perf_counter() - between, recording.duration))
    theirs, ours, audio = map(sum, zip(*rows[1:], strict=True))
    print(f"speedup={theirs / ours:.2f} realtime={audio / ours:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MEDIAQA_CACHE_DIR"] = cache
        main()
