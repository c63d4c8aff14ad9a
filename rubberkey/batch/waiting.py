"""How long a program is given before its picture is taken."""

from rubberkey.batch.jobs import Settings
from rubberkey.settle import settle
from rubberkey.spectrum import Spectrum

_STRIDE = 50  # frames between looks into the future
_ROM_LOADER = range(0x0556, 0x0605)


def wait(zx: Spectrum, settings: Settings, frames_loading: int) -> str | None:
    """Gives the cause if time runs out. A turbo loader needs minutes, so a moving tape has its own limit."""
    last_frame = zx.frames - frames_loading + settings.load_timeout
    while zx.frames < last_frame or not zx.tape.playing:
        before = zx.tape.progress
        if settle(zx, settings.timeout):
            lull = _lull(zx, min(settings.timeout, last_frame - zx.frames))
            if not lull:
                return None
            zx.run(frames=lull)
        elif zx.tape.progress == before or (zx.frames >= last_frame and not zx.tape.playing):
            if is_blank(zx):  # caught between two pictures
                zx.run(frames=_lull(zx, settings.timeout))
            return f"the screen had not settled after {settings.timeout:,} frames"
    return f"the tape was still playing after {settings.load_timeout:,} frames"


def _lull(zx: Spectrum, most: int) -> int:
    """The frames until a program that only seems settled loads more or shows something; else 0.

    Protected loaders such as Speedlock decrypt themselves for half a minute with the tape stopped.
    """
    blank, has_more = is_blank(zx), 0 < zx.tape.progress < 1
    if zx._machine.report or not (blank or has_more):
        return 0
    twin = zx.fork()
    for frames in range(_STRIDE, most + 1, _STRIDE):
        twin.run(frames=_STRIDE)
        if twin.tape.progress > zx.tape.progress or (blank and not is_blank(twin)):
            return frames
    return 0


def is_blank(zx: Spectrum) -> bool:
    paper = zx.screen.pixels[24:-24, 32:-32].tobytes()
    return paper == paper[:3] * (len(paper) // 3)


def awaits_tape(zx: Spectrum) -> bool:
    """Whether the ROM is listening for a block."""
    machine = zx._machine
    return machine.core.pc in _ROM_LOADER and (zx.model == "48k" or machine.rom_page == 1)
