"""Translated code, skipped polling and the first picture, against the previous release and SkoolKit."""

import os
import shutil
import statistics
from functools import partial
from pathlib import Path

from bench import machine, release, workloads
from bench.measure import PROJECT, row
from bench.release import FRAMES, RELEASE, ROUNDS, Result, Side, compare

ZEXDOC_ROUNDS = 2


def first_picture(side: Side) -> Result:
    shutil.rmtree(side.folder / "cache", ignore_errors=True)
    return side.command("run", "b-jack", "--wait", "D-DEAL", "--png", "first.png")


def against_release(scratch: Path) -> None:
    ours, theirs = (
        Side(PROJECT, scratch / "ours"),
        Side(release.checked_out(scratch / "tree"), scratch / "theirs"),
    )
    compare(
        "First picture from an empty cache", partial(first_picture, ours), partial(first_picture, theirs), 3
    )

    with ours.driver() as ask_ours, theirs.driver() as ask_theirs:

        def run(work: str, *question: object) -> float:
            return compare(work, partial(ask_ours, *question), partial(ask_theirs, *question), ROUNDS)

        folder = os.environ.get("RUBBERKEY_PROGRAMS")
        real = sorted(Path(folder).glob("*.z80")) if folder else []
        for feature in "plain", "translated":  # in that order, while the cache has no translation
            for model in "48k", "128k":
                for name, source in (workloads.MACHINE_PROGRAMS | {"a menu": "menu.asm"}).items():
                    path = release.program(source, scratch)
                    run(f"{model.upper()}: {name}, {feature}", "run", model, path, FRAMES, feature)
            ratios = [run(f"{path.stem}, {feature}", "resumed", path, FRAMES, feature) for path in real]
            mean = f"{statistics.geometric_mean(ratios):.2f}x" if real else ""
            note = "" if real else "set RUBBERKEY_PROGRAMS"
            row(f"Real programs, {feature}: geometric mean", f"release {RELEASE}", mean, ours=note)

    if suites := os.environ.get("RUBBERKEY_SUITES"):
        mine, other = (partial(side.cpm, Path(suites, "zexdoc.com").resolve()) for side in (ours, theirs))
        (scratch / "empty.com").write_bytes(b"\xc9")
        for side in ours, theirs:
            side.cpm(scratch / "empty.com")  # compiles
        first = mine()[0]
        row("zexdoc, first run, the whole command", f"release {RELEASE}", f"{other()[0] / first:.2f}x")
        compare("zexdoc, second run, the whole command", mine, other, ZEXDOC_ROUNDS)


def main(scratch: Path) -> None:
    switch = os.environ.pop("RUBBERKEY_TRANSLATE")
    against_release(scratch)
    snapshot = scratch / "work.z80"
    for model in "48k", "128k":
        for name, source in workloads.MACHINE_PROGRAMS.items():
            machine.run_to_mid_frame(zx := workloads.machine(model, source), 1)
            zx.save(snapshot)
            machine.against_skoolkit(f"{model.upper()}: busy {name}, translated", snapshot, translated=True)
    os.environ["RUBBERKEY_TRANSLATE"] = switch
