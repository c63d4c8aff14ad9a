"""The machine from which every episode starts."""

from rubberkey import files
from rubberkey.api.handle import around, engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine.engine import Engine
from rubberkey.engine.settle import frames_until
from rubberkey.errors import Error

_LONGEST_LULL = 3000  # frames between two blocks of one load
_ERR_NR = 0x5C3A  # BASIC keeps IY there


def own_machine(source: files.Source | Spectrum) -> Spectrum:
    """A copy without breakpoints or history, or the program with all that it loads by itself."""
    if isinstance(source, Spectrum):
        zx = around(engine_of(source).bare_fork(), Spectrum)
    else:
        zx = Spectrum.open(source)
        _finish_loading(engine_of(zx))
    zx.replay.stop()  # a recording would take no notice of the actions
    return zx


def _finish_loading(engine: Engine) -> None:
    machine = engine.machine
    while machine.cassette and machine.cassette.next_step(index := machine.tape_index) is not None:
        frames = frames_until(engine, lambda twin: twin.tape_index > index, _LONGEST_LULL)
        if not frames:
            return
        engine.run_frames(frames)


def has_system_variables(zx: Spectrum) -> bool:
    """Many games keep their own data where BASIC has its seed, and a poke there would harm them."""
    try:
        _ = zx.basic.variables
    except Error:
        return False
    return zx.registers.iy == _ERR_NR
