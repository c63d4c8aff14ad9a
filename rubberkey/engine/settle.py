"""Runs a program until there is nothing more to wait for."""

from collections.abc import Callable

from rubberkey.api.spectrum import Spectrum

STILL_FRAMES = 100
_STRIDE = 25  # frames between looks while the tape plays, or into the future


def settle(zx: Spectrum, timeout: int) -> bool:
    """Until BASIC has reported, or the deck is idle and the screen unchanged. False if time ran out."""
    machine = zx._machine
    seen, still = None, 0
    last_frame = zx.frames + timeout
    while (left := last_frame - zx.frames) > 0:
        if machine.report:
            zx.run(frames=2)  # so that the picture has it
            return True
        now = machine.screen, machine.ula.deck.index
        still = still + 1 if now == seen and not machine.ula.deck.playing else 0
        seen, frames = now, _STRIDE if machine.ula.deck.playing else 1
        if still >= STILL_FRAMES and not (frames := _lull_in_loading(zx, timeout)):
            return True
        zx.run(frames=min(left, frames))
    return machine.report is not None


def _lull_in_loading(zx: Spectrum, most: int) -> int:
    """Protected loaders such as Speedlock decrypt themselves for half a minute with the tape stopped."""
    tape = zx.tape
    if tape.progress == 0 or tape.position == len(tape.blocks):
        return 0
    return frames_until(zx, lambda twin: twin.tape.progress > tape.progress, most)


def frames_until(zx: Spectrum, happened: Callable[[Spectrum], bool], most: int) -> int:
    """Looks ahead on a copy. Gives 0 if it will not happen by itself within `most` frames."""
    twin = zx._bare_fork()
    for frames in range(_STRIDE, most + 1, _STRIDE):
        twin.run(frames=_STRIDE)
        if happened(twin):
            return frames
    return 0
