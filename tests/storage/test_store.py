import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from mediaqa.errors import InputError
from mediaqa.storage import store as module
from mediaqa.storage.store import FILE_NAME, Store, fingerprint


def test_work_is_kept_until_its_inputs_change(tmp_path):
    with Store.for_run(tmp_path / "run") as store:
        store.set_meta("settings", {"seed": 1})
        store.put("case", "a", fingerprint({"x": 1, "y": 2}), '{"n": 1}')
    with Store.for_run(tmp_path / "run") as store:
        assert store.meta("settings") == {"seed": 1}
        assert store.get("case", "a", fingerprint({"y": 2, "x": 1})).result == '{"n": 1}'
        assert store.get("case", "a", fingerprint({"x": 2})) is None
        assert store.get("trial", "a") is None
        store.remove("case", ["a"])
        assert store.count("case") == 0


def test_items_from_many_threads_come_back_in_order(tmp_path):
    with Store.for_run(tmp_path) as store, ThreadPoolExecutor(4) as pool:
        with store.transaction():
            for n in range(100):
                store.put("case", f"c{n:03}", "f", "{}", n // 7)
        list(pool.map(lambda n: store.put("case", f"c{n:03}", "f", "{}", n // 7), range(90, 120)))
        assert [item.id for item in store.items("case")] == [f"c{n:03}" for n in range(120)]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_the_owner_can_read_it(tmp_path):
    with Store.for_run(tmp_path) as store:
        assert store.path.stat().st_mode & 0o077 == 0


def test_a_second_run_is_refused_and_a_reader_is_not(tmp_path):
    with Store.for_run(tmp_path) as store, Store.existing(tmp_path) as reader:
        store.put("case", "a", "f", "{}")
        with pytest.raises(InputError, match="Another run is using"):
            Store.for_run(tmp_path)
        reading = reader.items("case")
        assert next(reading).id == "a"
        store.put("case", "b", "f", "{}")
        assert next(reading).id == "b"


def test_a_killed_run_leaves_no_lock_and_no_half_write(tmp_path):
    script = """import os, sys
from mediaqa.storage.store import Store
store = Store.for_run(sys.argv[1])
store.put("case", "a", "f", "{}")
with store.transaction():
    store.put("case", "b", "f", "x" * 9_000_000)
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    with Store.for_run(tmp_path) as store:
        assert [item.id for item in store.items("case")] == ["a"]


def test_an_older_store_is_migrated_and_a_newer_one_refused(tmp_path, monkeypatch):
    with Store.for_run(tmp_path) as store:
        store.put("case", "a", "f", "{}")
    with monkeypatch.context() as patch:
        patch.setattr(module, "MIGRATIONS", (*module.MIGRATIONS, ("CREATE TABLE later (x)",)))
        with Store.existing(tmp_path) as store:
            assert store.query("SELECT * FROM later") == []
            assert store.count("case") == 1
    with pytest.raises(InputError, match="Upgrade mediaqa"):
        Store.for_run(tmp_path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        Store.existing(tmp_path)
    path = tmp_path / FILE_NAME
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE theirs (x)")
    before = path.read_bytes()
    with pytest.raises(InputError, match="is not a mediaqa store"):
        Store.for_run(tmp_path)
    assert path.read_bytes() == before
    path.write_bytes(before[:200])
    with pytest.raises(InputError, match="damaged"):
        Store.for_run(tmp_path)
    with pytest.raises(InputError, match="it is a file"):
        Store.for_run(path)


def test_a_full_disk_keeps_finished_work(tmp_path):
    with Store.for_run(tmp_path) as store:
        store.put("case", "a", "f", "{}")
        store.query("PRAGMA max_page_count = 8")
        with pytest.raises(InputError, match="the disk is full"):
            store.put("case", "b", "f", "x" * 1_000_000)
        assert store.count("case") == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_copied_store_and_its_journal_become_private(tmp_path):
    Store.for_run(tmp_path).close()
    (tmp_path / "store.sqlite").chmod(0o666)
    with Store.existing(tmp_path) as store, store.transaction():
        store.set_meta("said", "Hello.")
        assert [path.stat().st_mode & 0o077 for path in tmp_path.glob("store.sqlite*")] == [0, 0]
