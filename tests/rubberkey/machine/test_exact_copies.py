"""A random machine is cut at a random T-state, and every kind of copy must go on just as it does.

RUBBERKEY_SEEDS is the number of seeds for each model.
"""

import os
import pickle
import random
import warnings

import pytest

import rubberkey_roms as roms
from rubberkey import Spectrum
from rubberkey.machine import disks
from rubberkey_media.snapshot.snapshot import KINDS
from rubberkey_media.tape.block import with_checksum
from rubberkey_ula.models import MODELS
from tests.disk_images import blank_plus3, scl
from tests.rig import everything, start
from tests.rubberkey.api.test_disks import need

SEEDS = range(int(os.environ.get("RUBBERKEY_SEEDS", "3")))
HANDLER, STACK, SUMS, BUFFER = 0x7D7D, 0x7D00, 0x5800, 0x4000


def word(number):
    return number.to_bytes(2, "little").hex()


def out(port, value):
    return f"01{word(port)} 3e{value:02x} ed79"


def call_tr_dos(routine):
    """By way of the RET at 0x3D2F, which pages it in."""
    return f"11{word(routine)} cd{word(HANDLER + 16)}"


# Each gives a piece of the program.


def delay(rng):
    return f"01{word(rng.randrange(1, 900))} 0b 78 b1 20fb"


def interrupts(rng):
    return rng.choice(["fb", "f3", "fb 76", "fb 0600 ed57 10fc", "0600 fb f3 10fc", "0600 fb fb 10fc"])


def draw(rng):
    """With R, so that some cells flash."""
    return f"21{word(rng.randrange(0x4000, 0x5A00))} 06{rng.randrange(256):02x} ed5f 07 ae 77 23 10f8"


def beep(rng):
    return out(0xFE, rng.randrange(32))


def play(rng):
    select, data = rng.choice([(0xFFFD, 0xBFFD)] * 2 + [(0xF5, 0xF6)])
    return "".join(out(select, number) + out(data, rng.randrange(256)) for number in rng.sample(range(14), 7))


def page(rng):
    port, value = rng.choice(
        [(0x7FFD, rng.randrange(32)), (0x1FFD, rng.choice([8, 12])), (0xFF, rng.randrange(64))]
    )
    return out(port, value) + f"21{word(rng.randrange(0xC000, 0xDB00))} 34"


def read(rng):
    port = rng.choice([0x7FFD, 0xFFFD, 0x2FFD, 0x3FFD, 0x0FFD, 0xFEFE, 0x1F, 0x40FF, rng.randrange(0x10000)])
    return f"01{word(port)} ed78 21{word(SUMS + rng.randrange(768))} 86 77 32{word(0xC000)}"


def listen(rng):
    """Counts the tape's edges."""
    return f"21{word(SUMS)} 06{rng.randrange(256):02x} 3e7f dbfe e640 86 77 10f6"


def load(rng):
    """LD-BYTES, after which the border and the interrupts are the ROM's choice."""
    return out(0x7FFD, 0x10) + out(0x1FFD, 12) + f"dd21{word(BUFFER)} 111100 3eff 37 cd5605"


def save(rng):
    return out(0x7FFD, 0x10) + out(0x1FFD, 12) + f"dd21{word(SUMS)} 110900 3eff cdc204"


def use_upd765(rng):
    cylinder, sector = rng.randrange(3), rng.randrange(1, 10)
    place = f"00 {cylinder:02x} 00 {sector:02x} 02 {sector:02x} 2a ff"
    command = rng.choice([f"45 {place}", f"46 {place}", "4d 00 02 09 2a e5", "4a 00"])
    sent = "".join(out(0x3FFD, byte) for byte in bytes.fromhex(f"0f 00 {cylinder:02x} {command}"))
    # While it is busy: take its byte to (HL), or give it R.
    moved = "062f ed78 cb67 2812 063f cb77 2806 ed78 77 2c 18ec ed5f ed79 18e6"
    return f"f3 {out(0x1FFD, 8)} {sent} 21{word(BUFFER)} {moved}"


def use_beta(rng):
    command, loop = rng.choice([(0x80, 0x3FE5), (0xA0, 0x3FCA), (0xC0, 0x3FE5), (0xF0, 0x3FCA)])
    writes = (
        (0xFF, 0x3C),
        (0x7F, rng.randrange(3)),
        (0x1F, 0x18),
        (0x5F, rng.randrange(1, 17)),
        (0x1F, command),
    )
    sent = "".join(f"0e{port:02x} 3e{value:02x}" + call_tr_dos(0x2A53) for port, value in writes)
    return f"f3 {out(0x7FFD, 0x10)} {sent} 21{word(BUFFER)} 0e7f {call_tr_dos(loop)}"


DRIVES = {"plus3": (use_upd765, blank_plus3()), "pentagon": (use_beta, scl())}


def random_machine(model, rng):
    # The 48K's ROM stands in for those that may not be installed.
    stand_in = (roms.genuine(("48.rom",)) * 4)[: KINDS[model].rom_size]
    zx = Spectrum(model, None if model in ("16k", "48k", "128k", "pentagon") else stand_in)
    pieces = [delay, interrupts, draw, beep, play, page, read, listen] * 2 + rng.sample([load, save, read], 1)
    blocks = (with_checksum(0xFF, rng.randbytes(17)) for _ in range(40))
    zx.tape.insert(b"".join(b"\x13\0" + block for block in blocks))
    if model in DRIVES:
        pieces += [DRIVES[model][0]] * 4
        zx.disk.insert(DRIVES[model][1])
    rng.shuffle(pieces)
    at = rng.choice([0x6000, 0x6000 if model == "16k" else 0x8000])
    zx.memory[HANDLER : HANDLER + 20] = bytes.fromhex("08 3c 08 fb c9").ljust(16) + bytes.fromhex("d5 c32f3d")
    zx.memory[0x7EFF:0x7F01] = HANDLER.to_bytes(2, "little")
    code = "".join(piece(rng) for piece in pieces) + f"c3{word(at)}"
    start(zx, code, at=at, sp=STACK, i=0x7E, im=2)
    return zx


def meddle(zx, rng):
    """Run for some frames, while doing what a user might."""
    earlier = zx.checkpoint()
    for _ in range(rng.randrange(5)):
        zx.run(tstates=rng.randrange(300_000))
        rng.choice(
            [
                lambda: zx.hold(rng.choice("qaz")),
                lambda: zx.memory.__setitem__(SUMS + 1, rng.randrange(256)),
                lambda: zx.restore(earlier),
                lambda: zx.disk.insert(DRIVES[zx.model][1]) if zx.model in DRIVES else zx.tape.stop(),
                zx.tape.play,
                zx.tape.rewind,
            ]
        )()
    zx.release()  # no file holds the keys
    zx.run(tstates=rng.randrange(1, 300_000))


def future(zx, frames):
    seen = []
    for _ in range(frames):
        zx.run(frames=1)
        seen.append(dict(zip(("cpu", "t", "ram", "picture", "sound"), everything(zx), strict=True)))
    media = {"disk": disks.in_drive(zx._machine), "tape": zx.tape.progress, "saved": zx.tape.saved}
    return [*seen, media]


def differences(found, expected):
    """The first frame that has any, and their names."""
    frames = (
        [name for name in one if one[name] != other[name]] for one, other in zip(found, expected, strict=True)
    )
    return next(((number, names) for number, names in enumerate(frames) if names), None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("model", MODELS)
def test_every_copy_goes_on_alike(model, seed, tmp_path):
    rng = random.Random(f"{model} {seed}")
    if model == "pentagon":
        need("trdos.rom", packaged=False)
    zx = random_machine(model, rng)
    zx.run(tstates=rng.randrange(3_000_000))
    with warnings.catch_warnings(action="error"):
        with zx.record(tmp_path / "before.rzx"):
            meddle(zx, rng)
        copies = {"fork": zx.fork(), "pickle": pickle.loads(pickle.dumps(zx)), "checkpoint": Spectrum()}
        copies["checkpoint"].restore(zx.checkpoint())
        zx.save(tmp_path / "cut.szx")
        with zx.record(tmp_path / "after.rzx"):
            expected = future(zx, 18)  # more than a phase of FLASH
        with (part := copies["fork"].fork()).record(tmp_path / "part.rzx"):
            part.run(tstates=rng.randrange(1_000_000))
        for name in "cut.szx", "before.rzx", "after.rzx", "part.rzx":
            copies[name] = Spectrum.open(tmp_path / name)
    copies["before.rzx"].replay.finish()
    found = {name: differences(future(copy, 18), expected) for name, copy in copies.items()}
    assert found == dict.fromkeys(copies)
