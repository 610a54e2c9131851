"""The results folder. One SQLite file holds the finished fits, so a kill cannot tear one."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.experiments.fits import Fit
from rocwise.learners.outputs import Output

FORMAT = 1
_FILE = "fits.sqlite"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS fits (
    job TEXT, split TEXT, called BLOB, scores BLOB, is_probability INTEGER,
    fit_seconds REAL, predict_seconds REAL, leaves REAL, warning TEXT, PRIMARY KEY (job, split));
CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, json TEXT);
PRAGMA user_version = {FORMAT};
"""
_COMMIT_EVERY_SECONDS = 0.1


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._committed = connection, time.monotonic()
        self._waiting: list[tuple[Any, ...]] = []

    def fits(self, job: str, has_classes: bool) -> dict[str, Fit]:
        def restored(called: bytes, scores: bytes | None, is_probability: int, *rest: Any) -> Fit:
            calls = np.frombuffer(called, "<f8").astype(np.intp if has_classes else np.float64)
            table = scores and np.frombuffer(scores, "<f8").reshape(len(calls), -1).copy()
            *seconds, leaves, warning = rest
            output = Output(calls, table, bool(is_probability))  # type: ignore[arg-type]
            return Fit(output, *seconds[:2])._replace(leaves=leaves or np.nan, warning=warning)

        found = self._connection.execute("SELECT * FROM fits WHERE job = ?", [job])
        return {split: restored(*rest) for _, split, *rest in found}

    def keep(self, job: str, split: str, fit: Fit) -> None:
        (called, scores, is_probability), *rest = fit
        arrays = (None if one is None else one.astype("<f8").tobytes() for one in (called, scores))
        self._waiting.append((job, split, *arrays, is_probability, *rest))
        is_slow = fit.fit_seconds > _COMMIT_EVERY_SECONDS / 4
        if is_slow or time.monotonic() > self._committed + _COMMIT_EVERY_SECONDS:
            self.commit()

    def findings(self, key: str) -> str | None:
        found = self._connection.execute("SELECT json FROM findings WHERE key = ?", [key])
        return next((str(text) for (text,) in found), None)

    def keep_findings(self, key: str, text: str) -> None:
        with self._connection:
            self._connection.execute("REPLACE INTO findings VALUES (?, ?)", [key, text])

    def commit(self) -> None:
        with self._connection:
            self._connection.executemany(
                "REPLACE INTO fits VALUES (?,?,?,?,?,?,?,?,?)", self._waiting
            )
        self._waiting, self._committed = [], time.monotonic()


@contextmanager
def opened(folder: Path | None) -> Iterator[Store | None]:
    if folder is None:
        yield None
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the results folder {folder}: {error.strerror}.") from None
    try:
        with closing(sqlite3.connect(folder / _FILE, timeout=60)) as connection:
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if found > FORMAT:
                raise InputError(f"{folder} is of a newer rocwise. Upgrade, or use another folder.")
            if found < FORMAT:
                connection.executescript(_SCHEMA)
            store = Store(connection)
            try:
                yield store
            finally:
                store.commit()
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use {folder / _FILE}: {error}. Make room, or use another results folder."
        ) from None
