"""A machine that runs a few bytes of code from a chosen T-state, and the facts that tests compare with."""

from rubberkey import Spectrum

FRAME = {"48k": 69888, "128k": 70908}
LINE = {"48k": 224, "128k": 228}
FIRST_PIXEL = {"48k": 14336, "128k": 14362}
CLOCK = {"48k": 3_500_000, "128k": 3_546_900}
MODELS = tuple(FRAME)
FOREVER = " 18 fe"  # JR $


def rig(code, model="48k", *, t=0, at=0x8000, options=None, **registers):
    """Interrupts are off unless `iff1` is given."""
    zx = Spectrum(model, **options or {})
    start(zx, code, t=t, at=at, **registers)
    return zx


def start(zx, code, *, t=None, at=0x8000, **registers):
    data = bytes.fromhex(code)
    zx.memory[at : at + len(data)] = data
    for name, value in ({"pc": at, "sp": 0xBF00, "iff1": 0, "iff2": 0} | registers).items():
        setattr(zx.registers, name, value)
    if t is not None:
        assert t >= zx.frame_tstate
        zx._machine.core.t = t
    zx._machine.start_counting()


def step(zx):
    """One instruction. Gives its T-states."""
    before = zx.tstates
    zx._machine.run_until(zx._machine.clock + 1)
    return zx.tstates - before


def out(zx, port, value):
    start(zx, "ed 79" + FOREVER, bc=port, a=value)
    step(zx)


def read_port(zx, port, t=None):
    start(zx, "ed 78" + FOREVER, bc=port, t=t)
    step(zx)
    return zx.registers.a


def everything(zx):
    """All that a user can see of a machine."""
    ram = b"".join(map(bytes, zx.memory.banks))
    return repr(zx.registers), zx.frame_tstate, ram, zx.screen.full_pixels.tobytes(), zx.sound.tobytes()
