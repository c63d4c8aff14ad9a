"""A batch's output folder. results.jsonl is also the journal: a row is added once its files are whole."""

import hashlib
import json
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from filelock import FileLock, Timeout

from rubberkey.engine.status import TAPE
from rubberkey.errors import Error, blaming, warn
from rubberkey.files import writing
from rubberkey.frontends.batch import gallery
from rubberkey.frontends.batch.jobs import CRASHED, LACKED_ROM, STATUSES, BatchOptions, Facts, Result

PREVIEWS = "previews"
_ROWS, _GALLERY, _SETTINGS = "results.jsonl", "index.html", "batch-settings.json"
_KEYS = frozenset(Result.__dataclass_fields__) - {
    "shows",
    "started",
    "animation",
    *Facts._fields,
}  # which older rows lack


@contextmanager
def open_results(folder: Path, settings: BatchOptions) -> Iterator["Results"]:
    """Open the output folder. However the block ends, the rows are sorted and the gallery written."""
    with ExitStack() as stack:
        with blaming(folder):
            if folder.exists() and not folder.is_dir():
                raise Error(f"{folder}: is a file, not a folder")
            folder.mkdir(parents=True, exist_ok=True)
            _claim(folder, settings)
            try:
                stack.enter_context(FileLock(folder / ".lock", timeout=0))
            except Timeout:
                raise Error(f"{folder}: another batch is writing there") from None
            # A database with no name is a temporary file, so that memory does not grow with the rows.
            results = Results(folder, stack.enter_context(closing(sqlite3.connect(""))))
        try:
            yield results
        finally:
            results.publish()


def _claim(folder: Path, settings: BatchOptions) -> None:
    """Refuse a folder that holds rows made with other options, or somebody's own files."""
    wanted = settings.stored()
    path = folder / _SETTINGS
    if not path.exists():
        for name in _ROWS, _GALLERY:
            if (folder / name).exists():
                raise Error(f"{folder / name}: not written by an earlier batch; choose another --out")
        writing.write_atomically(path, json.dumps(wanted, indent=2).encode() + b"\n")
        return
    try:
        earlier = {**BatchOptions().stored(), **json.loads(path.read_bytes())}
    except (ValueError, TypeError):
        raise Error(f"{path}: is damaged; choose another --out") from None
    if changed := [name for name in wanted if earlier.get(name, wanted[name]) != wanted[name]]:
        raise Error(
            f"{folder}: holds results made with another {' and '.join(changed)}; choose another --out"
        )


class Results:
    """The rows and files of a batch, those of earlier runs included."""

    def __init__(self, folder: Path, index: sqlite3.Connection) -> None:
        self.gallery = folder / _GALLERY
        self.skipped = 0  # programs that an earlier run had done
        self._folder, self._index, self._journal = folder, index, folder / _ROWS
        index.executescript(
            "PRAGMA cache_size = -500;"
            "CREATE TABLE rows (key BLOB PRIMARY KEY, status TEXT, shows TEXT, line BLOB);"
            "CREATE TABLE met (key BLOB PRIMARY KEY)"
        )
        if self._journal.exists():
            self._read_journal()
        self._write_journal()  # so that nothing is appended to half a line

    def _read_journal(self) -> None:
        with self._journal.open("rb") as file:
            for number, line in enumerate(file, 1):
                if row := _parse(line):
                    self._remember(row)
                elif line.endswith(b"\n"):  # else it was cut short by the end of an earlier run
                    warn(self._journal, [f"line {number} is damaged, and is dropped"])

    def is_new(self, path: str) -> bool:
        """False the second time in a run, as when one folder that was named lies inside another."""
        return self._index.execute("INSERT OR IGNORE INTO met VALUES (?)", [_key(path)]).rowcount == 1

    def has(self, path: str, sha256: str, has_sides: bool) -> bool:
        """Whether a program is done. Not if the host may have been at fault, or lacked a ROM or side."""
        row = self._row(path)
        if not row.get("model") or (has_sides and row.get("shows") == TAPE):
            return False
        is_done = row["sha256"] == sha256 and row["cause"] != CRASHED
        if not is_done or any(LACKED_ROM in each for each in row["warnings"]):
            return False
        return all((self._folder / name).exists() for name in [*row["files"], row.get("animation")] if name)

    def amend(self, path: str, facts: Facts) -> None:
        """Bring a row that is done up to date with the files around it."""
        self._remember(self._row(path) | facts._asdict())

    def add(self, result: Result) -> None:
        # The hash of the whole path keeps equal names apart, also where letter case does not count.
        digest = hashlib.sha256(result.path.encode()).hexdigest()
        name = re.sub(r"[^\w-]+", "-", PurePosixPath(result.path).stem, flags=re.ASCII)[:48].strip("-")
        stem = f"{PREVIEWS}/{digest[:2]}/{name or 'program'}-{digest[2:14]}"
        with blaming(self._folder):
            moving = {".gif": result.animation} if result.animation else {}
            for extension, data in (result.files | moving).items():
                path = self._folder / (stem + extension)
                path.parent.mkdir(parents=True, exist_ok=True)
                with writing.replacing(path) as temporary:
                    temporary.write_bytes(data)
            row = {**vars(result), "files": [stem + extension for extension in result.files]}
            row["animation"] = f"{stem}.gif" if moving else None
            with self._journal.open("ab") as file:
                file.write(self._remember(row))

    def counts(self, key: Literal["status", "shows"] = "status") -> Counter[str]:
        return Counter(dict(self._index.execute(f"SELECT {key}, count(*) FROM rows GROUP BY {key}")))

    def publish(self) -> None:
        self._write_journal()
        with writing.replacing(self.gallery) as temporary, temporary.open("w", encoding="utf-8") as file:
            file.writelines(gallery.page(map(json.loads, self._lines()), self.counts(), self.counts("shows")))

    def _write_journal(self) -> None:
        with writing.replacing(self._journal) as temporary, temporary.open("wb") as file:
            file.writelines(self._lines())
            file.flush()
            os.fsync(file.fileno())

    def _lines(self) -> Iterator[bytes]:
        return (line for (line,) in self._index.execute("SELECT line FROM rows ORDER BY key"))

    def _row(self, path: str) -> dict[str, Any]:
        found = self._index.execute("SELECT line FROM rows WHERE key = ?", [_key(path)]).fetchone()
        return json.loads(found[0]) if found else {}

    def _remember(self, row: dict[str, Any]) -> bytes:
        line = json.dumps(row).encode() + b"\n"
        values = _key(row["path"]), row["status"], gallery.shown_by(row), line
        self._index.execute("REPLACE INTO rows VALUES (?, ?, ?, ?)", values)
        return line


def _key(path: str) -> bytes:
    """A row's key, the same whether a folder was named by a relative path or an absolute one."""
    return (Path.cwd() / path).as_posix().encode(errors="backslashreplace")


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        row = json.loads(line)
    except ValueError:
        return None
    return row if isinstance(row, dict) and row.keys() >= _KEYS and row["status"] in STATUSES else None
