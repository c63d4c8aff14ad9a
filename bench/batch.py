"""Batch on one and two cores, its memory at ten times the tapes, a fork's cost, and the idle plugin's."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from rubberkey import Spectrum
from rubberkey_media import formats
from rubberkey_media.listing import convert
from rubberkey_media.tape.tape import Tape

# One that ends with a report, one that waits for a key, and one that draws for a while first.
LISTINGS = (
    '10 FOR i=1 TO 20: PRINT INK {colour};"Tape {number} line ";i: NEXT i',
    '10 BORDER {colour}: PRINT AT 10,8;"Tape {number}";AT 14,8;"Press any key": PAUSE 0',
    '10 PRINT "Tape {number}": FOR r=10 TO 70 STEP 20: CIRCLE INK {colour};128,84,r: NEXT r: PAUSE 0',
)
BUSY = b"10 PRINT AT 0,0;RND: GO TO 10"
MEGABYTE = 1 << 20


def generate(folder: Path, count: int) -> Path:
    rng = random.Random(1)
    for number in range(count):
        listing = rng.choice(LISTINGS).format(number=number, colour=rng.randrange(7))
        tape = Tape.of(convert.read(listing.encode(), name=str(number)).tape_blocks())
        path = folder / f"{number // 100:03}" / f"{number}.tap"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(formats.write(tape, ".tap")[0])
    return folder


@contextmanager
def batch(tapes: Path, cores: int) -> Iterator[psutil.Popen]:
    """Held to so many cores, where the system can do that, so that the command's own work counts too."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "rubberkey", "batch", tapes, "--out", out, "--jobs", str(cores)]
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            if hasattr(process, "cpu_affinity"):
                process.cpu_affinity(process.cpu_affinity()[:cores])
            yield process
        statuses = [json.loads(row)["status"] for row in Path(out, "results.jsonl").read_text().splitlines()]
    if statuses != ["ok"] * len(list(tapes.glob("*/*.tap"))):
        raise SystemExit("the batch did not run every tape")


def batch_seconds(tapes: Path, cores: int) -> float:
    with batch(tapes, cores) as process:
        start = time.perf_counter()
        process.wait()
        return time.perf_counter() - start


def batch_megabytes(tapes: Path) -> float:
    """The command and its workers together, at their peak. Looking takes time, so this run is not timed."""
    peak = 0
    with batch(tapes, cores=2) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children())))
            time.sleep(0.1)
    return peak / MEGABYTE


def fork_in_frames(model: str) -> float:
    """Against the frames of a long run, which are the cheapest."""
    zx = Spectrum(model)
    zx.load(BUSY)
    frame = min(timeit.repeat(lambda: zx.run(frames=500), number=1, repeat=10)) / 500
    zx.run(tstates=30_000)
    return min(timeit.repeat(zx.fork, number=200, repeat=10)) / 200 / frame


def idle_plugin(folder: Path, tests: int) -> tuple[float, float]:
    """The seconds of a pytest run that uses no Spectrum, with the plugin and without."""
    folder.mkdir()
    (folder / "test_idle.py").write_text("".join(f"def test_{number}(): pass\n" for number in range(tests)))

    def seconds(*words: str) -> float:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "pytest", *words], cwd=folder, capture_output=True, check=True)
        return time.perf_counter() - start

    loaded, blocked = zip(*((seconds(), seconds("-p", "no:rubberkey")) for _ in range(9)), strict=True)
    return min(loaded), min(blocked)


def show(what: str, ratio: float, detail: str = "") -> None:
    print(f"{what:<44}{ratio:6.2f}  {detail}".rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tapes", type=int, default=1000)
    count = parser.parse_args().tapes
    for model in "48k", "128k":
        show(f"a fork of a {model.upper()}, in frames", fork_in_frames(model))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        loaded, blocked = idle_plugin(folder / "idle", tests=500)
        show(
            "500 empty tests, idle plugin against none", loaded / blocked, f"{loaded:.2f} s, {blocked:.2f} s"
        )
        batch_seconds(generate(folder / "warm", 1), cores=1)
        tapes = generate(folder / "few", count)
        rounds = [(batch_seconds(tapes, cores=1), batch_seconds(tapes, cores=2)) for _ in range(3)]
        one, two = sorted(rounds, key=lambda pair: pair[0] / pair[1])[1]
        show(f"speed on {count:,} tapes, two cores against one", one / two, f"{two:.1f} s, {one:.1f} s")
        few, many = batch_megabytes(tapes), batch_megabytes(generate(folder / "many", 10 * count))
        show(f"memory, {10 * count:,} tapes against {count:,}", many / few, f"{many:.0f} MB, {few:.0f} MB")


if __name__ == "__main__":
    main()
