"""How long a program is given before its picture is taken."""

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine.settle import frames_until, settle
from rubberkey.engine.sights import is_blank
from rubberkey.frontends.batch.jobs import BatchOptions
from rubberkey.machine.machine import Machine

_ROM_LOADER = range(-0x15, 0x9A)  # LD-BYTES, from where it is trapped


def wait(zx: Spectrum, settings: BatchOptions, frames_loading: int) -> str | None:
    """Gives the cause if time runs out. A turbo loader needs minutes, so a moving tape has its own limit."""
    last_frame = zx.frames - frames_loading + settings.load_timeout
    while zx.frames < last_frame or not zx.tape.playing:
        before = zx.tape.progress
        if settle(engine_of(zx), settings.timeout):
            lull = _frames_blank(zx, min(settings.timeout, last_frame - zx.frames))
            if not lull:
                return None
            zx.run(frames=lull)
        elif zx.tape.progress <= before or (zx.frames >= last_frame and not zx.tape.playing):
            zx.run(frames=_frames_blank(zx, settings.timeout))  # it may be between two pictures
            return f"the screen had not settled after {settings.timeout:,} frames"
    return f"the tape was still playing after {settings.load_timeout:,} frames"


def _frames_blank(zx: Spectrum, most: int) -> int:
    """How long until a blank screen shows something by itself; else 0."""
    engine = engine_of(zx)
    is_working = is_blank(engine.machine) and not engine.machine.report
    return frames_until(engine, lambda twin: not is_blank(twin), most) if is_working else 0


def rom_listens(machine: Machine) -> bool:
    """Whether the ROM is listening for a block."""
    return machine.core.pc - machine.landmarks.load_at in _ROM_LOADER and (
        machine.in_48_basic or machine.model.is_timex
    )
