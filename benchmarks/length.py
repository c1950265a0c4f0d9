"""Check summaries of a long call that is joined from the bank calls.

    python benchmarks/length.py FOLDER --minutes 100 [--layout mono] [--turn 1] [--text] [-v]

Nine calls occur once: three early, three in the middle and three late. `--turn` moves each trio on
to the next place, and the other calls repeat to fill the time. `cases/long-calls.jsonl` has claims
about the nine: `true`, `wrong`, and `borrowed`, whose wrong detail is said in another call.

listen, check  seconds for the transcript, and then for the claims
memory         the peak of the process
wrong_role     words of the agents labelled as the customers', or the reverse, or as neither
"""

import argparse
import itertools
import json
import os
import resource
import tempfile
import time
import wave
from collections import Counter
from pathlib import Path

import mediaqa
from mediaqa.results import FLAGS

PLACES = ("early", "middle", "late")
CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "cases/long-calls.jsonl").read_text().splitlines()
]


def sound_of(path):
    """The parameters and the 16-bit frames of a recording."""
    from mediaqa.media.recording import open_recording

    recording = open_recording(path)
    channels = recording.read_channels(0, recording.duration, rate=8000)
    return len(channels), (channels.T.clip(-1, 1) * 32767).astype("<i2").tobytes()


def join(args, trios, scratch):
    """Write the long recording, and return it with its reference."""
    sounds = {p.name.split(".")[0]: sound_of(p) for p in args.folder.glob(f"*.{args.layout}.wav")}
    seconds = {name: len(frames) / count / 16000 for name, (count, frames) in sounds.items()}
    chosen = [[case["call"] for case in trio] for trio in trios]
    fillers = itertools.cycle(sorted(set(sounds).difference(*chosen)))
    left = args.minutes * 60 - sum(seconds[name] for trio in chosen for name in trio)
    between = [[], []]
    while left > 15:
        min(between, key=len).append(name := next(fillers))
        left -= seconds[name]
    reference, offset, path = [], 0.0, scratch / "long.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((sounds[chosen[0][0]][0], 2, 8000, 0, "NONE", ""))
        for name in [*chosen[0], *between[0], *chosen[1], *between[1], *chosen[2]]:
            file.writeframes(sounds[name][1])
            for turn in json.loads((args.folder / f"{name}.json").read_bytes()):
                times = {edge: round(turn[edge] + offset, 2) for edge in ("start", "end")}
                reference.append({"speaker": turn["speaker"], "text": turn["text"], **times})
            offset += seconds[name]
    return path, reference


def wrong_role(reference, segments):
    """By third of the recording."""
    tally, end = Counter(), reference[-1]["end"]
    for segment in segments:
        near = [t for t in reference if t["start"] < segment.end and t["end"] > segment.start]
        for word in segment.words:
            moment = (word.start + word.end) / 2
            roles = {t["speaker"] for t in near if t["start"] - 0.3 <= moment <= t["end"] + 0.3}
            if len(roles) == 1:
                third = min(int(3 * moment / end), 2)
                tally[third, (segment.speaker or "").startswith(roles.pop())] += 1
    return [round(tally[n, False] / (tally[n, False] + tally[n, True]), 3) for n in range(3)]


def main(scratch):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--layout", choices=("stereo", "mono"), default="stereo")
    parser.add_argument("--turn", type=int, default=0)
    parser.add_argument("--text", action="store_true", help="check against the reference")
    parser.add_argument("-v", "--verbose", action="store_true", help="print each miss")
    args = parser.parse_args()
    trios = [CASES[(place - args.turn) % 3 :: 3] for place in range(3)]
    path, reference = join(args, trios, scratch)
    claims = [
        (place, label, text)
        for place, trio in zip(PLACES, trios, strict=True)
        for case, label in itertools.product(trio, ("true", "wrong", "borrowed"))
        for text in case[label]
    ]
    summary, started = "\n".join(text for *_, text in claims), time.perf_counter()
    if args.text:
        (scratch / "long.json").write_text(json.dumps(reference))
        source = {"recording": None, "transcript": scratch / "long.json"}
    else:
        source = {"recording": path}
        print(f"wrong_role={wrong_role(reference, mediaqa.transcribe(path).segments)}")
    heard = time.perf_counter()
    result = mediaqa.check(summary=summary, **source)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"listen={heard - started:.0f} check={time.perf_counter() - heard:.0f} memory={memory:.2f}"
    )
    tally = {key: Counter() for key in itertools.product(PLACES, ("true", "wrong", "borrowed"))}
    for claim in result.claims:
        place, label, _ = claims[claim.line - 1]
        verdict = "flagged" if claim.verdict in FLAGS else claim.verdict
        tally[place, label][verdict] += 1
        if args.verbose and verdict != ("supported" if label == "true" else "flagged"):
            print(place, label, claim.verdict, claim.text, claim.reason, sep=" | ")
    for (place, label), counts in tally.items():
        print(place, label, *(f"{verdict}={count}" for verdict, count in sorted(counts.items())))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEDIAQA_CACHE_DIR"] = folder
        main(Path(folder))
