"""Runs a program until there is nothing more to wait for."""

from rubberkey.spectrum import Spectrum

STILL_FRAMES = 100
_LOADING_STRIDE = 25  # frames between looks while the tape plays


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
        if still == STILL_FRAMES:
            return True
        seen = now
        zx.run(frames=min(left, _LOADING_STRIDE) if machine.ula.deck.playing else 1)
    return machine.report is not None
