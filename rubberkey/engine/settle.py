"""Runs a program until there is nothing more to wait for."""

from collections.abc import Callable

from rubberkey.engine import replay
from rubberkey.engine.engine import MET, Engine
from rubberkey.machine.machine import Machine

STILL_FRAMES = 100
_STRIDE = 25  # frames between looks while the tape plays, or into the future


def settle(engine: Engine, timeout: int) -> bool:
    """Until BASIC has reported, or deck, drive and screen are all still. False if time ran out."""
    machine = engine.machine
    if replay.is_following(machine):  # a recording has an end of its own
        engine.run_replay()
        return True
    seen, still = None, 0

    def look() -> int:
        nonlocal seen, still
        if machine.report:
            return 0
        now = machine.screen, machine.ula.deck.index, machine.ula.drive.transfers
        seen, still = now, still + 1 if now == seen and not machine.ula.deck.playing else 0
        if still >= STILL_FRAMES:
            return _lull_in_loading(engine, timeout)
        return _STRIDE if machine.ula.deck.playing else 1

    settled = engine.wait(look, timeout).reason == MET
    if machine.report:
        engine.run_frames(2)  # so that the picture has it
    return settled


def _lull_in_loading(engine: Engine, most: int) -> int:
    """Protected loaders such as Speedlock decrypt themselves for half a minute with the tape stopped."""
    cassette, index = engine.machine.cassette, engine.machine.tape_index
    if not (cassette and index) or cassette.next_step(index) is None:
        return 0
    return frames_until(engine, lambda twin: twin.tape_index > index, most)


def frames_until(engine: Engine, happened: Callable[[Machine], bool], most: int) -> int:
    """Looks ahead on a copy. Gives 0 if it will not happen by itself within `most` frames."""
    twin = engine.bare_fork()
    stop = twin.wait(lambda: 0 if happened(twin.machine) else _STRIDE, most - most % _STRIDE)
    return twin.machine.ula.frame - engine.machine.ula.frame if stop.reason == MET else 0
