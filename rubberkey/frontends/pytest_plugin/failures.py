"""The evidence of a failed test: its screens, sounds, snapshots and recordings."""

import os
import re
import shlex
import shutil
import subprocess
import traceback
import zlib
from collections.abc import Iterator
from pathlib import Path

import pytest

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.capture.rzx import transcribe
from rubberkey.engine.engine import Engine
from rubberkey.errors import Error
from rubberkey.files import writing
from rubberkey.frontends.golden import FAILURES, leave_evidence
from rubberkey.frontends.pytest_plugin import sounds
from rubberkey.frontends.pytest_plugin.current_test import RunningTest
from rubberkey_media.messages import printable


def explain(test: RunningTest, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    """Add a section for each of the test's machines to its report."""
    item, known, taken = test.item, test.machines, test.evidence
    clear_old(test)
    # A machine that failed a comparison comes later in `known`, and so goes by the golden frame's name.
    machines = {id(zx): (name, zx, difference) for name, (zx, difference) in known.items()}
    for name, value in _variables(item, call):
        if isinstance(value, Spectrum):
            name = name if name.isidentifier() else "spectrum"  # pytest's own, for part of an assertion
            machines.setdefault(id(value), (name, value, None))
    for name, zx, difference in machines.values():
        stem = _unused(name.removesuffix(".png"), taken)
        engine = engine_of(zx)
        title = f"{name}: {engine.machine.model.title} at frame {zx.frames}"
        text = leave_evidence(zx, _folder(item), stem, difference)
        text += _leave_recording(engine, _folder(item) / f"{stem}.rzx")
        _add_section(report, title, text)
    while test.sounds:
        name, golden, actual = test.sounds.pop(0)
        stem = _unused(name, taken)
        _add_section(report, f"{name}.wav", sounds.leave_evidence(_folder(item), stem, golden, actual))
    # A test may go on to fail again, in another subtest.
    test.machines = {name: (zx, None) for name, (zx, _) in known.items() if not name.endswith(".png")}


def _unused(stem: str, taken: set[str]) -> str:
    while stem in taken:
        stem += "_"
    taken.add(stem)
    return stem


def _add_section(report: pytest.TestReport, title: str, text: str) -> None:
    if hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection(title, text)  # type: ignore[union-attr]
    else:
        report.sections.append((title, text))


def _leave_recording(engine: Engine, path: Path) -> str:
    """How the machine got here from its last reset or load. Gives the lines to add."""
    if not engine.history.test_place or not path.parent.is_dir():
        return ""
    try:
        data, notes = transcribe(engine.history.test_place, engine)
        writing.write_atomically(path, data)
    except Error as error:
        return f"\nnot saved: {error}"
    quoted = subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
    return "\n".join(["", f"{'watch it:':<12}rubberkey {printable(quoted)}", *notes])


def clear_old(test: RunningTest) -> None:
    """Remove what this test left in an earlier run."""
    if not test.evidence:
        shutil.rmtree(_folder(test.item), ignore_errors=True)


def _variables(item: pytest.Item, call: pytest.CallInfo[None]) -> Iterator[tuple[str, object]]:
    """A test's fixtures and locals, where forks and machines of its own making are found."""
    yield from (getattr(item, "funcargs", None) or {}).items()
    for frame, _ in traceback.walk_tb(call.excinfo.tb if call.excinfo else None):
        file = Path(frame.f_code.co_filename)
        if file == item.path or file.name == "conftest.py":
            yield from frame.f_locals.items()


def _folder(item: pytest.Item) -> Path:
    readable = re.sub(r"[^\w-]+", "-", f"{item.path.stem}-{item.name}", flags=re.ASCII)[:80].strip("-")
    return item.config.rootpath / FAILURES / f"{readable}-{zlib.crc32(os.fsencode(item.nodeid)):08x}"
