"""The store of a run: one SQLite file in the run's folder, holding settings and finished work.

Every write is one transaction, so a run that is killed loses only what it was working on. One run
at a time holds the folder's lock; reports and reviews open the store beside it, without the lock.
"""

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout

from mediaqa.errors import InputError
from mediaqa.storage.files import is_disk_full, keep_private

FILE_NAME = "store.sqlite"
LOCK_NAME = ".store.lock"
APPLICATION_ID = int.from_bytes(b"MQAS")

# Step N takes a store from version N to N + 1. Add steps at the end; never edit a released one.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE items (
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            position INTEGER NOT NULL,
            fingerprint TEXT NOT NULL,
            result TEXT NOT NULL,
            PRIMARY KEY (kind, id)
        )""",
        "CREATE INDEX items_in_order ON items (kind, position, id)",
    ),
)

_BUSY_SECONDS = 30
_PAGE = 50


class Item(NamedTuple):
    """A finished piece of work. `result` is JSON text, as it was given."""

    id: str
    position: int
    fingerprint: str
    result: str


def fingerprint(inputs: object) -> str:
    """A digest of JSON values, whatever the order of their keys."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


class Store:
    """An open store, which threads may share. Use `Store.for_run` or `Store.existing`."""

    def __init__(self, folder: str | os.PathLike[str], *, run: bool) -> None:
        self.path = Path(folder) / FILE_NAME
        self._turn = threading.RLock()
        with ExitStack() as held, self._plain_errors():
            if run:
                self._claim(held)
            elif not self.path.is_file():
                raise InputError(f"{folder} holds no run: it has no {FILE_NAME}.")
            self._db = sqlite3.connect(
                self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            held.enter_context(closing(self._db))
            # Results quote callers, so one that is replaced must not linger in a free page.
            self._db.execute("PRAGMA secure_delete = ON")
            self._migrate()
            keep_private(self.path)  # SQLite gives its journal the same rights.
            self._held = held.pop_all()

    @classmethod
    def for_run(cls, folder: str | os.PathLike[str]) -> Self:
        """Open or create the store in `folder`, and keep other runs out until it is closed."""
        return cls(folder, run=True)

    @classmethod
    def existing(cls, folder: str | os.PathLike[str]) -> Self:
        """Open the store in `folder` without its lock, even while a run is writing to it."""
        return cls(folder, run=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._held.close()

    def meta(self, key: str, default: Any = None) -> Any:
        """The JSON value kept under `key`."""
        rows = self.query("SELECT value FROM meta WHERE key = ?", key)
        with self._plain_errors():
            return json.loads(rows[0][0]) if rows else default

    def set_meta(self, key: str, value: object) -> None:
        with self.transaction() as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def put(self, kind: str, id: str, fingerprint: str, result: str, position: int = 0) -> None:
        """Keep the JSON `result` of a piece of work, in place of any earlier one."""
        with self.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO items (kind, id, position, fingerprint, result) "
                "VALUES (?, ?, ?, ?, ?)",
                (kind, id, position, fingerprint, result),
            )

    def get(self, kind: str, id: str, fingerprint: str | None = None) -> Item | None:
        """The item, or `None` if it is absent or was made from inputs of another `fingerprint`."""
        rows = self.query(
            "SELECT id, position, fingerprint, result FROM items WHERE kind = ? AND id = ?",
            kind,
            id,
        )
        item = Item(*rows[0]) if rows else None
        return item if item and fingerprint in (None, item.fingerprint) else None

    def items(self, kind: str) -> Iterator[Item]:
        """Every item of `kind`, by position and then id.

        They are read a page at a time, so memory stays flat and a slow reader never holds up a run.
        """
        select = "SELECT id, position, fingerprint, result FROM items WHERE kind = ?"
        order = f"ORDER BY position, id LIMIT {_PAGE}"
        rows = self.query(f"{select} {order}", kind)
        while rows:
            yield from map(Item._make, rows)
            last = Item(*rows[-1])
            rows = self.query(
                f"{select} AND (position, id) > (?, ?) {order}", kind, last.position, last.id
            )

    def count(self, kind: str) -> int:
        return int(self.query("SELECT count(*) FROM items WHERE kind = ?", kind)[0][0])

    def remove(self, kind: str, ids: Iterable[str]) -> None:
        pairs = [(kind, id) for id in ids]
        with self.transaction() as db:
            db.executemany("DELETE FROM items WHERE kind = ? AND id = ?", pairs)

    def query(self, sql: str, *values: object) -> list[Any]:
        """The rows of one SELECT."""
        with self._turn, self._plain_errors():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. A transaction opened inside another is part of it."""
        with self._turn, self._plain_errors():
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield self._db
                self._db.commit()
            finally:
                self._db.rollback()

    def _claim(self, held: ExitStack) -> None:
        folder = self.path.parent
        if folder.exists() and not folder.is_dir():
            raise InputError(f"Cannot keep a run in {folder}: it is a file. Name a folder.")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            keep_private(folder, lambda path: path.name == LOCK_NAME)
            # The system drops this lock when its process ends, however it ends.
            lock = FileLock(folder / LOCK_NAME, timeout=0, mode=0o600, thread_local=False)
            held.enter_context(lock)
            if not self.path.exists():
                self.path.touch(mode=0o600)
        except Timeout:
            raise InputError(
                f"Another run is using {folder}. Wait for it to end, or choose another folder."
            ) from None
        except OSError as error:
            advice = "Free some space." if is_disk_full(error) else "Choose another folder."
            raise InputError(
                f"Cannot keep a run in {folder}: {error.strerror or error}. {advice}"
            ) from error

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.transaction() as db:
            # Asked again, since another process may have got there first.
            for step in MIGRATIONS[self._version() :]:
                for statement in step:
                    db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        ((owner, version, tables),) = self.query(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if owner != APPLICATION_ID and (owner or version or tables):
            raise InputError(f"{self.path} is not a mediaqa store. Choose another folder.")
        if version > len(MIGRATIONS):
            raise InputError(
                f"{self.path} has format version {version}, and this mediaqa reads up to "
                f"{len(MIGRATIONS)}. Upgrade mediaqa."
            )
        return int(version)

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # a mistake in our own code
        except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
            raise InputError(self._explain(error)) from error

    def _explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = "the disk is full" if code == sqlite3.SQLITE_FULL else "the disk is full or bad"
            return (
                f"Cannot write {self.path}: {cause}. Finished work is kept: "
                "free some space and run the same command again."
            )
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return f"{self.path} is held by another program. Close it and try again."
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return f"Cannot use {self.path}: {error}. Check that it is a file that you may write."
        return (
            f"{self.path} is damaged or is not a mediaqa store ({error}). "
            "Move it away to start again."
        )
