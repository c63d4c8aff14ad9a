"""Each model but the 48K and 128K against Fuse, from the same snapshot to the same registers."""

import shutil
from pathlib import Path

from bench import workloads
from bench.machine import against_fuse
from bench.measure import row
from bench.peers import fuse
from rubberkey.machine.options import is_available
from rubberkey_ula.models import MODELS

_CANNOT_RUN = {("16k", "game.asm")}  # it lies above 0x8000


def main(scratch: Path) -> None:
    program, snapshot = shutil.which("fuse-sdl"), scratch / "work.z80"
    for model in MODELS.values():
        for name, source in workloads.MACHINE_PROGRAMS.items():
            work = f"{model.title}: busy {name}"
            if model.name in ("48k", "128k") or (model.name, source) in _CANNOT_RUN:
                continue
            if not program or not is_available(model):
                row(work, "Fuse", "", ours="its ROM not found" if program else "fuse-sdl not found")
                continue
            with fuse.fuses_contention():
                zx = workloads.machine(model.name, source)
                fuse.own_registers_after(zx, 1)  # Fuse would miss an interrupt that is due as it loads
                zx.save(snapshot)
                against_fuse(work, zx, snapshot, program)
