"""Each model's snapshots, as libspectrum rewrites them."""

import random
import subprocess
from dataclasses import replace

import pytest

from rubberkey_media import formats
from rubberkey_media.snapshot.snapshot import KINDS
from tests.media import samples
from tests.support import program

BYTES = random.Random(1).randbytes(0x4000)
PORTS = {"port_1ffd": 5, "port_f4": 0x12, "port_ff": 0x86, "ay_selected": 3, "ay_registers": bytes(range(16))}


def rewritten(snapshot, ours, theirs, folder):
    (folder / f"a{ours}").write_bytes(formats.write(snapshot, ours)[0])
    subprocess.run(
        [program("snapconv"), f"a{ours}", f"b{theirs}"], cwd=folder, check=True, capture_output=True
    )
    return formats.read((folder / f"b{theirs}").read_bytes())


def example(model, **others):
    ports = KINDS[model].ports
    plain = samples.random_snapshot(1, "128k" if "port_7ffd" in ports else "48k")
    fields = {name: value for name, value in PORTS.items() if name in ports}
    return replace(plain, model=model, frame_tstate=50_000, **fields, **others)


@pytest.mark.parametrize(("ours", "theirs"), [(".szx", ".z80"), (".z80", ".szx")])
@pytest.mark.parametrize("model", KINDS)
def test_the_model_its_memory_and_its_ports(model, ours, theirs, tmp_path):
    if (model, theirs) == ("16k", ".z80"):
        theirs = ".szx"  # snapconv crashes on writing a .z80 of a machine with one bank
    snapshot = example(model)
    back = rewritten(snapshot, ours, theirs, tmp_path)
    for name in "model", "banks", "frame_tstate", *snapshot.kind.ports:
        assert getattr(back, name) == getattr(snapshot, name), name


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        ("48k", {"late": True, "melodik": True}),
        ("48k", {"cartridge": BYTES}),
        ("128k", {"rom": BYTES * 2}),
        ("ts2068", {"dock": ((4, False, BYTES[:0x2000]), (7, True, BYTES[0x2000:]))}),
    ],
)
def test_add_ons(model, fields, tmp_path):
    back = rewritten(example(model, **fields), ".szx", ".szx", tmp_path)
    assert {name: getattr(back, name) for name in fields} == fields
