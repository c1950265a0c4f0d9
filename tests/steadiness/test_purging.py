"""`mediaqa cache`, and who may read what is stored."""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from mediaqa.errors import InputError
from mediaqa.media.recording import open_recording
from mediaqa.pictures import Picture
from mediaqa.providers.protocol import Reply
from mediaqa.results import Transcript
from mediaqa.storage import cache
from mediaqa.storage.origins import origin_of
from mediaqa.tasks.seeing import see

REPLY = Reply(text="Hello.")


@pytest.fixture
def held(bench):
    def held():
        calls = json.loads(bench.call("cache", "list", "--json"))["calls"]
        return {Path(call["path"] or call["id"]).name: call["entries"] for call in calls}

    return held


def store(name, kind="replies", days=0):
    if not Path(name).exists():
        Path(name).write_text(name)
    cache.store(kind, key := {"name": name, "days": days}, REPLY, origin_of(name))
    os.utime(cache.entry_path(kind, key), (time.time() - days * 86_400,) * 2)


def store_as_first_released(kind, key, record):
    content = record.model_dump(mode="json")
    digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    (path := cache.entry_path(kind, key)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": 1, "sha256": digest, "record": content}))


def test_each_command_files_what_it_stores_under_the_call(bench, held, video):
    model = ("--model", bench.model)
    bench.call("transcribe", "call.wav", *model, "--diarize", "none")
    bench.call("summarize", "call.wav", *model, "--chunk", 10)
    bench.call("ask", "call.wav", "Why?", "--transcript", "call.json", *model)
    bench.call("ask", "call.json", "When?", *model)
    Path("long.txt").write_text("The parcel was late again. " * 400)
    bench.call("needle", "long.txt", *model, "--trials", 1)
    see(open_recording(video))
    found = held()
    assert found.keys() == {"call.wav", "call.json", "long.txt", "slides.mkv"}
    assert (found["call.json"], found["slides.mkv"]) == ({"replies": 1}, {"pictures": 1})
    bench.call("cache", "purge", "call.wav", "long.txt", video)
    assert held() == {"call.json": {"replies": 1}}
    assert len([*bench.cache.rglob("*.json")]) == 1


def test_a_judge_s_replies_go_with_the_call(bench, held):
    arguments = ("--transcript", "call.json", "--summary", "summary.txt", "--judge", bench.model)
    bench.call("check", *arguments)
    assert held() == {"call.json": {"replies": 1}}
    bench.call("check", "call.wav", *arguments)
    bench.call("cache", "purge", "call.wav")
    assert held() == {}


def test_a_reviewed_stretch_goes_with_its_recording(bench, held):
    bench.call("review", "call.wav", "call.json", "--sample", 1, "--sheet", "sheet")
    assert held() == {"call.wav": {"transcripts": 1}}
    for path in (Path("sheet"), Path("call.json.review")):
        assert {each.stat().st_mode & 0o077 for each in (path, *path.rglob("*"))} == {0}


def test_a_reply_about_two_files_goes_with_either(bench, held):
    bench.call("summarize", "call.json", "--model", bench.model)
    bench.call("summarize", "call.wav", "--transcript", "call.json", "--model", bench.model)
    assert held() == {"call.json": {"replies": 1}}
    bench.call("cache", "purge", "call.wav")
    assert held() == {}


def test_a_call_is_found_by_content_by_its_old_place_or_by_id(bench, held):
    for name in "abcde":
        store(name)
    store("a", kind="vectors")
    assert "1 reply, 1 vectors  a" in bench.call("cache")
    Path("a").rename("moved")
    Path("b").unlink()
    Path("c").write_text("another call under the old name")
    shown = next(line for line in bench.call("cache").splitlines() if line.endswith(" d"))
    Path("d").unlink()
    assert "Purged 4 calls" in bench.call("cache", "purge", "moved", "b", "c", shown.split()[0])
    assert held() == {"e": {"replies": 1}}
    assert "Nothing to purge" in bench.call("cache", "purge", "moved")


def test_by_age(bench, held):
    for name, days in (("a", 31), ("a", 29), ("b", 40), ("c", 100)):
        store(name, days=days)
    planned = json.loads(bench.call("cache", "purge", "--older-than", "30d", "--dry-run", "--json"))
    assert (len(planned["calls"]), planned["dry_run"], len(held())) == (3, True, 3)
    bench.call("cache", "purge", "b", "--older-than", "30 days")
    assert held().keys() == {"a", "c"}
    bench.call("cache", "purge", "--older-than", "720h")
    assert held() == {"a": {"replies": 1}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Say what to purge"),
        (("--dry-run",), "Say what to purge"),
        (("--all", "a"), "--all takes no call"),
        (("--older-than", "30"), "such as 30d"),
        (("--older-than", "6m"), "such as 30d"),
        (("--older-than", ""), "such as 30d"),
        (("a", "mistyped.wav"), "nothing was purged"),
        (("temp",), "is a folder"),
    ],
)
def test_a_doubtful_purge_deletes_nothing(bench, held, arguments, message):
    store("a")
    with pytest.raises(InputError, match=message):
        bench.call("cache", "purge", *arguments)
    assert held() == {"a": {"replies": 1}}


def test_entries_of_the_first_release(bench, held):
    info = open_recording("call.wav").info
    stretch = info.model_copy(update={"path": "/tmp/mediaqa-ab12cd34/stretch.wav", "sha256": "1"})
    picture = Picture(width=1, height=1, views=(), texts=())
    store_as_first_released("transcripts", {"n": 1}, Transcript(recording=info))
    store_as_first_released("transcripts", {"n": 2}, Transcript(recording=stretch))
    store_as_first_released("pictures", {"sha256": info.sha256, "mask": [], "version": 1}, picture)
    for number in (1, 2):
        store_as_first_released("replies", {"n": number}, REPLY)
    assert cache.load("transcripts", {"n": 1}, Transcript).recording == info
    os.utime(used := cache.entry_path("replies", {"n": 1}), (1e9, 1e9))
    assert cache.load("replies", {"n": 1}, Reply, info) == REPLY
    assert used.stat().st_mtime == 1e9
    assert held() == {
        "call.wav": {"pictures": 1, "replies": 1, "transcripts": 1},
        "unknown": {"replies": 1, "transcripts": 1},
    }
    assert "cache purge unknown" in " ".join(bench.call("cache", "purge", "call.wav").split())
    assert held().keys() == {"unknown"}
    bench.call("cache", "purge", "unknown")
    assert held() == {}


def test_damaged_and_half_written_entries_go_with_their_call(bench, held):
    store("a")
    (entry,) = bench.cache.rglob("*.json")
    entry.write_bytes(entry.read_bytes()[:-40])
    shutil.copy(entry, entry.with_name(f".mediaqa-{'0' * 16}.tmp"))
    assert held() == {"a": {"replies": 1, "temporary": 1}}
    bench.call("cache", "purge", "a")
    assert [*entry.parent.iterdir()] == []


def test_nothing_but_our_own_is_deleted_or_shut(bench, held):
    theirs = ["notes.json", "replies/letter.txt", f"replies/{'a' * 64}.json", f"x/{'b' * 64}.json"]
    paths = [bench.cache / name for name in theirs]
    paths += [
        bench.temp / "mediaqa-12345678" / "notes.txt",
        bench.temp / "mediaqa-x" / "stretch.wav",
    ]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text('{"version": 1, "record": {}}')
        path.parent.chmod(0o755)
        os.utime(path.parent, (1e9, 1e9))
    store("a")
    (entry,) = set(bench.cache.rglob("*.json")) - set(paths)
    assert entry.stat().st_mode & 0o077 == 0
    paths.append(entry.with_name(f"{'c' * 64}.json"))
    paths[-1].symlink_to(shutil.copy(entry, bench.folder / "backup.json"))
    assert "left alone (3)" in " ".join(bench.call("cache", "purge", "--all").split())
    assert all(path.exists() for path in paths) and not entry.exists()
    assert {path.parent.stat().st_mode & 0o777 for path in paths} == {0o755}


def test_stores_are_private_whatever_the_umask(bench):
    usual = os.umask(0)
    try:
        for folder in (bench.cache / "replies", Path("needles")):
            folder.mkdir(parents=True)
        Path("long.txt").write_text("The parcel was late again. " * 400)
        model = ("--model", bench.model, "--record", "recorded")
        bench.call("summarize", "call.json", *model)
        Path("suite.toml").write_text(
            '[[case]]\nid = "a"\nkind = "summarize"\ntranscript = "call.json"\n'
            f'models = "{bench.model}"'
        )
        bench.call("run", "suite.toml", "--out", "run")
        bench.call("needle", "long.txt", *model, "--trials", 1, "--out", "needles", "--keep-media")
    finally:
        os.umask(usual)
    for folder in (bench.cache, Path("recorded"), Path("needles"), Path("run")):
        paths = [folder, *folder.rglob("*")]
        assert len(paths) > 2
        assert [path for path in paths if path.stat().st_mode & 0o077] == []
