"""The working tree against the previous release, which comes from git's history and has its own cache."""

import compileall
import io
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from bench import tape, workloads
from bench.measure import PROJECT, SOURCE_FOLDERS, ratio_row, require_same, row
from rubberkey import Spectrum

RELEASE = "a03f2e7"
ROUNDS, COMMAND_ROUNDS, COLD_ROUNDS = 15, 7, 2
FRAMES = 1000
FEATURES = {"breakpoints": FRAMES, "profile": FRAMES, "history": FRAMES, "trace": FRAMES // 5}

Result = tuple[float, object]  # the seconds, and what must be the same on both sides


class Side:
    """One version's code, in processes of its own. Both take their dependencies from this environment."""

    def __init__(self, tree: Path, folder: Path) -> None:
        folder.mkdir()
        self.tree, self.folder = tree, folder
        # The release has packages where the working tree has folders that hold one.
        parts = [tree / name for name in SOURCE_FOLDERS if not (tree / name / "__init__.py").exists()]
        self.environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, [tree, *parts])),
            "PYTHONSAFEPATH": "1",
            "RUBBERKEY_CACHE": str(folder / "cache"),
        }

    def command(self, *words: object) -> Result:
        command = [sys.executable, "-m", "rubberkey", *map(str, words)]
        started = time.perf_counter()
        printed = subprocess.check_output(command, env=self.environment, cwd=self.folder)
        return time.perf_counter() - started, printed

    @contextmanager
    def driver(self) -> Iterator[Callable[..., Any]]:
        command = [sys.executable, str(Path(__file__).with_name("drive_release.py"))]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=self.environment
        ) as process:

            def ask(*question: object) -> Any:
                assert process.stdin and process.stdout
                print(json.dumps(question, default=str), file=process.stdin, flush=True)
                if not (answer := process.stdout.readline()):
                    raise SystemExit(f"{self.tree}: the driver failed at {question}")
                return json.loads(answer)

            require_same("import rubberkey", ask("where"), str(self.tree / "rubberkey" / "__init__.py"))
            yield ask

    def warm_start(self) -> Result:
        return self.command("run", "b-jack", "--wait", "D-DEAL")

    def cold_start(self) -> Result:
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        return self.warm_start()

    def real_pulses(self, path: Path) -> Result:
        taken, _ = self.command("convert", path, "loaded.z80", "--real-time-load", "--timeout", 30_000)
        return taken, (self.folder / "loaded.z80").read_bytes()

    def cpm(self, path: Path) -> Result:
        """The command's last line ends with its own timing."""
        taken, printed = self.command("cpm", path)
        assert isinstance(printed, bytes)
        return taken, printed.rpartition(b" T-states")[0]


def compare(work: str, ours: Callable[[], Result], theirs: Callable[[], Result], rounds: int) -> float:
    """The sides take turns to go first. Gives the median ratio."""
    pairs = []
    for number in range(rounds):
        mine, other = (ours(), theirs()) if number % 2 else (theirs(), ours())[::-1]
        require_same(work, mine[1], other[1])
        pairs.append((mine[0], other[0]))
    taken = statistics.median(mine for mine, _ in pairs)
    ratios = [other / mine for mine, other in pairs]
    ratio_row(work, f"release {RELEASE}", ratios, f"{taken * 1000:,.1f} ms")
    return statistics.median(ratios)


def checked_out(folder: Path) -> Path:
    done = subprocess.run(["git", "archive", RELEASE], cwd=PROJECT, capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"release {RELEASE} is not in this clone's history; try git fetch --unshallow")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    for name in SOURCE_FOLDERS:
        compileall.compile_dir(folder / name, quiet=1)
    return folder


def program(name: str, scratch: Path) -> Path:
    if name.endswith(".bas"):
        return workloads.PROGRAMS / name
    path = (scratch / name).with_suffix(".bin")
    path.write_bytes(workloads.assemble(0x8000, name))
    return path


def questions(scratch: Path) -> Iterator[tuple[str, tuple[object, ...]]]:
    """Each row's name, and what the drivers are asked."""
    paths = {name: program(source, scratch) for name, source in workloads.MACHINE_PROGRAMS.items()}
    for model in "48k", "128k":
        for name, path in paths.items():
            yield f"{model.upper()}: busy {name}", ("run", model, path, 2 * FRAMES)
            yield f"{model.upper()}: {name}, drawn with sound", ("drawn", model, path, FRAMES // 2)
    yield "48K: mostly in HALT", ("run", "48k", program("waiting.asm", scratch), 50 * FRAMES)
    for feature, frames in FEATURES.items():
        yield f"48K: BASIC, {feature}", ("run", "48k", paths["BASIC"], frames, feature)
    yield "128K: 100 forks", ("fork", "128k", paths["BASIC"], 100)
    zx = Spectrum()
    zx.load("b-jack")
    zx.save(scratch / "b-jack.z80")
    yield "Spectrum() and load B-Jack, 3 times", ("load", "b-jack", 3)
    yield "Spectrum() and load a snapshot, 10 times", ("load", scratch / "b-jack.z80", 10)


def peak_memory(ours: Side, theirs: Side) -> None:
    work, peaks = "Peak memory (less is better)", []
    if not Path("/proc/self/status").exists():
        row(work, "", "", ours="needs Linux")
        return
    for side in ours, theirs:
        with side.driver() as ask:
            ask("drawn", "128k", workloads.PROGRAMS / "busy.bas", FRAMES)
            peaks.append(ask("peak"))
    row(work, f"release {RELEASE}", f"{peaks[0] / peaks[1]:.2f}x", ours=f"{peaks[0]:.0f} MB")


def main(scratch: Path) -> None:
    ours, theirs = Side(PROJECT, scratch / "ours"), Side(checked_out(scratch / "tree"), scratch / "theirs")
    compare("Cold start", ours.cold_start, theirs.cold_start, COLD_ROUNDS)
    compare("Warm start", ours.warm_start, theirs.warm_start, 2 * COMMAND_ROUNDS)

    pulses, sieve = scratch / "full.tap", scratch / "sieve.com"
    tape.write(pulses, tape.CODE, tape.SCREEN)
    sieve.write_bytes(workloads.assemble(0x100, "passes.asm", "sieve.asm"))
    for work, method, path in (
        ("48K of real pulses, the whole command", Side.real_pulses, pulses),
        ("Z80: sieve, the whole command", Side.cpm, sieve),
    ):
        mine, other = partial(method, ours, path), partial(method, theirs, path)
        require_same(work, mine()[1], other()[1])  # compiles
        compare(work, mine, other, COMMAND_ROUNDS)

    with ours.driver() as ask_ours, theirs.driver() as ask_theirs:
        for work, question in questions(scratch):
            compare(work, partial(ask_ours, *question), partial(ask_theirs, *question), ROUNDS)
    peak_memory(ours, theirs)
