"""Peak memory, in a process of its own so that the other parts do not count."""

import json
import subprocess
import sys
from pathlib import Path

from bench.measure import row

MACHINES = 200


def megabytes(field: str) -> float:
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0]) / 1024


def measure(program: str) -> dict[str, float]:
    from bench import workloads
    from rubberkey import Spectrum

    def play(rounds: int) -> float:
        for _ in range(rounds):
            zx.run(frames=100)
            _ = zx.screen.pixels, zx.sound, zx.screen.text
        return megabytes("VmHWM")

    zx = Spectrum("128k")
    zx.load(program)
    found = {"early": play(100), "late": play(9900)}
    zx.load(workloads.PROGRAMS / "busy.bas")
    found["listing"] = play(100)
    before = megabytes("VmRSS")
    more = [workloads.machine("128k", "game.asm") for _ in range(MACHINES)]
    return found | {"each": (megabytes("VmRSS") - before) / len(more)}


def main(scratch: Path) -> None:
    from bench import workloads

    if not Path("/proc/self/status").exists():
        row("Memory", "", "", ours="needs Linux")
        return
    listing, tape = workloads.PROGRAMS / "busy.bas", scratch / "busy.tap"
    subprocess.run([sys.executable, "-m", "rubberkey", "convert", listing, tape], check=True)
    found = json.loads(subprocess.check_output([sys.executable, "-m", "bench.memory", tape]))
    imports = "import numba, pygame; from bench.memory import megabytes; print(megabytes('VmHWM'))"
    theirs = float(subprocess.check_output([sys.executable, "-c", imports]).split()[-1])
    early, late = found["early"], found["late"]
    for work, peak in ("128K with picture and sound", early), ("after reading a listing", found["listing"]):
        row(f"Peak memory, {work}", "import numba, pygame", f"{peak / theirs:.2f}x", ours=f"{peak:.0f} MB")
    row(
        "Peak memory after 1,000,000 frames",
        "ours, after 10,000",
        f"{late / early:.2f}x",
        ours=f"{late:.0f} MB",
    )
    row("Each further 128K, until it draws", "", "", ours=f"{found['each']:.2f} MB")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1])))
