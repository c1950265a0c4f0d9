"""Measure local listening on calls that have references.

    python benchmarks/listening.py FOLDER --pattern "*.mono.wav" [--asr small] [--peer]

A recording NAME.wav or NAME.LAYOUT.wav needs NAME.json beside it: a list of
{start, end, speaker, text}. Needs `pip install jiwer whisper-normalizer`.

wer            pooled over calls, with fillers dropped and numbers compared digit by digit
wrong_speaker  share of heard words under another speaker's label, with labels matched one to one;
               words said while two people speak are left out
realtime       seconds of audio per second, with the model loaded
peer_realtime  the same for faster-whisper with Whisper small, int8, word times and its defaults
"""

import argparse
import json
import re
import time
from collections import Counter
from itertools import permutations
from pathlib import Path
from typing import Any

import jiwer
from whisper_normalizer.english import EnglishTextNormalizer

from mediaqa.local.device import runtime_options
from mediaqa.local.listening import ListenOptions, listen
from mediaqa.local.whisper import load_whisper
from mediaqa.local.whisper.models import whisper_folder
from mediaqa.media.recording import Recording, open_recording
from mediaqa.results import Transcript

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
english = EnglishTextNormalizer()


def normalise(text: str) -> str:
    """Make "five oh two" and "502" the same three words, and "a m" and "a.m." the same one."""
    text = re.sub(r"\buhm\b|-", " ", text.lower())
    # The normaliser drops a numeral's leading zeros, but keeps them when they are spelled.
    text = re.sub(r"(?<![\d:.,])0\d+", lambda run: " ".join(DIGITS[int(d)] for d in run[0]), text)
    text = re.sub(r"\b([ap]) m\b", r"\1m", english(text))
    text = re.sub(r"\bone\b", "1", re.sub(r"[$.]", " ", text))
    return " ".join(re.sub(r"(\d)", r" \1 ", text).split())


def speaker_errors(reference: list[dict[str, Any]], transcript: Transcript) -> tuple[int, int]:
    """How many heard words have the wrong speaker, and how many were compared."""
    pairs: Counter[tuple[str, str | None]] = Counter()
    for segment in transcript.segments:
        for word in segment.words:
            moment = (word.start + word.end) / 2
            near = {t["speaker"] for t in reference if t["start"] - 0.3 <= moment <= t["end"] + 0.3}
            if len(near) == 1:
                pairs[near.pop(), segment.speaker] += 1
    speakers = list({speaker for speaker, _ in pairs})
    labels = [*{label for _, label in pairs}, *[None] * len(speakers)]
    right = max(
        sum(pairs[pair] for pair in zip(speakers, match, strict=True))
        for match in permutations(labels, len(speakers))
    )
    return pairs.total() - right, pairs.total()


def peer_seconds(recordings: list[Recording]) -> float:
    from faster_whisper import WhisperModel

    threads = runtime_options()["intra_threads"]
    peer = WhisperModel(str(whisper_folder("small")), compute_type="int8", cpu_threads=threads)
    started = time.perf_counter()
    for recording in recordings:
        samples = recording.read(0, recording.duration)
        list(peer.transcribe(samples, language="en", word_timestamps=True)[0])
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pattern", default="*.wav")
    parser.add_argument("--asr", default="base")
    parser.add_argument("--peer", action="store_true", help="also time faster-whisper")
    args = parser.parse_args()
    recordings = [open_recording(path) for path in sorted(args.folder.glob(args.pattern))]
    if not recordings:
        parser.error(f"{args.folder} holds no {args.pattern}")

    load_whisper(args.asr)
    said, heard, wrong, compared, seconds = [], [], 0, 0, 0.0
    findings: Counter[str] = Counter()
    for recording in recordings:
        name = recording.path.name.split(".")[0]
        reference = json.loads(recording.path.with_name(f"{name}.json").read_bytes())
        started = time.perf_counter()
        transcript = listen(recording, ListenOptions(asr=args.asr))
        seconds += time.perf_counter() - started
        said.append(normalise(" ".join(turn["text"] for turn in reference)))
        heard.append(normalise(" ".join(segment.text for segment in transcript.segments)))
        errors, words = speaker_errors(reference, transcript)
        wrong, compared = wrong + errors, compared + words
        findings.update(finding.code for finding in transcript.findings)
        print(f"{name}: wer {jiwer.wer(said[-1], heard[-1]):.3f}, wrong speaker {errors}/{words}")

    audio = sum(recording.duration for recording in recordings)
    print(f"wer={jiwer.wer(said, heard):.3f} wrong_speaker={wrong / max(compared, 1):.3f}")
    print(f"realtime={audio / seconds:.1f} findings={dict(findings)}")
    if args.peer:
        print(f"peer_realtime={audio / peer_seconds(recordings):.1f}")


if __name__ == "__main__":
    main()
