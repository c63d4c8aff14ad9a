import json
import random
import struct
import zlib
from dataclasses import replace
from pathlib import Path

import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey_media import formats
from tests.media import samples
from tests.rig import FOREVER, FRAME, MODELS, everything, rig, step

STORED = Path(__file__).parent / "stored"
# Starts the AY, then for ever: EI; HALT; LD A,I; SCF; and R to the border, the speaker and an attribute.
NOISY = (
    "".join(
        f"01 fd ff 3e {register:02x} ed 79 06 bf 3e {value:02x} ed 79 "
        for register, value in ((0, 99), (6, 5), (7, 0x36), (8, 16), (11, 50), (13, 14))
    )
    + "fb 76 ed 57 37 06 c8 ed 5f d3 fe f6 80 32 21 58 10 f5 18 ec"
)


def reopened(zx, path):
    zx.save(path)
    twin = Spectrum()
    twin.load(path)
    return twin


def assert_they_go_on_alike(zx, twin, frames):
    zx.wait_for(lambda _: True)  # so that its picture, like that after a load, shows its memory
    assert everything(twin) == everything(zx)
    for _ in range(frames):
        zx.run(frames=1), twin.run(frames=1)
        assert everything(twin) == everything(zx)


@pytest.mark.parametrize("model", MODELS)
def test_szx_resumes_exactly_from_any_moment(model, tmp_path):
    zx, rng = rig(NOISY, model), random.Random(model)
    for _ in range(12):
        zx.run(tstates=rng.randrange(3 * FRAME[model]))
        assert_they_go_on_alike(zx, reopened(zx, tmp_path / "a.szx"), frames=3)


@pytest.mark.parametrize("steps", range(1, 5))
@pytest.mark.parametrize(
    "code", ["00 fb 00 00", "fb 76", "fb ed 57 00", "fb dd dd 00", "3e 28 b7 3e 00 af 37"]
)
def test_szx_resumes_exactly_while_the_interrupt_is_due(code, steps, tmp_path):
    zx = rig(code + FOREVER, t=FRAME["48k"] - 9)
    for _ in range(steps):
        step(zx)
    twin = reopened(zx, tmp_path / "a.szx")
    for _ in range(6):
        assert (step(twin), repr(twin.registers)) == (step(zx), repr(zx.registers))


def test_szx_keeps_a_moving_tape(tmp_path):
    zx = Spectrum()
    zx.load(samples.tap(*samples.PUFFIN) * 2, fast=False)
    zx.wait_for(lambda zx: zx.basic.report)
    zx.type('LOAD ""\n')
    zx.run(tstates=9_000_000)
    twin = reopened(zx, tmp_path / "a.szx")
    assert twin.tape.playing
    assert_they_go_on_alike(zx, twin, frames=340)
    assert (twin.tape.position, str(twin.basic.report)) == (4, "0 OK, 10:1")


@pytest.mark.parametrize("extension", [".z80", ".sna"])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.filterwarnings("ignore::rubberkey.MediaWarning")
def test_other_snapshots_bring_their_model_and_play_on(model, extension, tmp_path):
    zx = Spectrum(model)
    zx.load("b-jack")
    zx.wait_for("D-DEAL")
    twin = reopened(zx, tmp_path / f"a{extension}")
    twin.press("d")
    twin.wait_for("S-STICK")
    assert twin.model == model


def test_a_stored_version_1_snapshot_goes_on_loading_its_tape():
    """Saved by version 1 in the middle of a byte, so a pulse out of place is a loading error."""
    zx = Spectrum()
    zx.load(STORED / "loading-v1.szx")
    assert (zx.model, zx.tape.playing, zx.tape.position) == ("128k", True, 3)
    zx.wait_for(lambda zx: zx.basic.report)
    assert (str(zx.basic.report), zx.memory[40000:40256]) == ("0 OK, 10:1", bytes(range(256)))


def with_private_chunk(change, path):
    snapshot = formats.read((STORED / "loading-v1.szx").read_bytes())
    path.write_bytes(formats.write(replace(snapshot, private=change(snapshot.private)), ".szx")[0])
    return path


def test_a_later_versions_chunk_is_left_out_with_a_warning(tmp_path):
    zx = Spectrum()
    with pytest.warns(rubberkey.MediaWarning, match="a later Rubberkey"):
        zx.load(with_private_chunk(lambda chunk: b"\xff" + chunk[1:], tmp_path / "a.szx"))
    assert (zx.model, zx.tape.blocks) == ("128k", [])


def test_any_value_in_the_private_chunk_is_either_safe_to_run_or_refused(tmp_path):
    rng, zx, refused = random.Random(1), Spectrum(), 0

    def spoil(chunk):
        (length,) = struct.unpack_from("<I", chunk, 2)
        state = holder = json.loads(zlib.decompress(chunk[6:][:length]))
        while True:
            key = rng.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.9):
                break
            holder = holder[key]
        holder[key] = rng.choice([-1, 1, 70000, 1 << 31, -1 << 40, 1 << 70, 0.5, None, "x", [], {}])
        packed = zlib.compress(json.dumps(state).encode())
        return chunk[:2] + struct.pack("<I", len(packed)) + packed + chunk[6 + length :]

    for _ in range(150):
        before = everything(zx)
        try:
            zx.load(with_private_chunk(spoil, tmp_path / "a.szx"))
        except rubberkey.Error:
            refused += 1
            assert everything(zx) == before
        else:
            zx.run(frames=2)
    assert 30 < refused < 150
