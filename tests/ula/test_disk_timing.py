"""How long the disk controllers take, and what a slow program gets. The figures are the data sheets'."""

import subprocess

import pytest

from rubberkey import Spectrum
from rubberkey.engine.inputs import InsertDisk
from rubberkey.machine import disks
from rubberkey_media import formats
from rubberkey_media.disk.disk import BAD_DATA, BAD_ID, PLUS_3, TR_DOS, Disk, Sector
from tests.disk_images import blank_plus3, extended, fdi, scl, udi
from tests.rig import FOREVER, everything, out, read_port, rig, start
from tests.rubberkey.api.test_disks import need
from tests.support import PROJECT, program
from tests.ula.test_disk_controllers import CONVERSE, PATTERN, ask, plus_3


def probe(zx, name, folder):
    source = PROJECT / f"tests/cases/hardware/{name}.asm"
    subprocess.run([program("pasmo"), source, folder / "probe.bin"], check=True)
    start(zx, (folder / "probe.bin").read_bytes().hex())
    return zx


def milliseconds(zx):
    return zx.tstates * 1000 / zx._machine.model.timing.clock


# The uPD765


def probed_plus_3(folder):
    zx = plus_3(blank_plus3())
    tracks = {
        (c, 0): tuple(Sector(c, 0, r, 2, PATTERN, BAD_ID * ((c, r) == (0, 5))) for r in range(1, 10))
        for c in range(40)
    }
    zx._engine.apply(InsertDisk(Disk(PLUS_3, tracks)))
    return probe(zx, "upd765", folder)


def test_the_upd765s_probe(tmp_path):
    zx = probed_plus_3(tmp_path)
    zx.run(frames=250)
    found = zx.memory[0x9000:0x9068]
    fast, slow, fm, *ids = (found[at : at + 7] for at in range(8, 0x68, 8))
    assert found[0] == 18 and found[1] in (20, 21)  # frames for 30 steps of 12 ms, and for two turns
    assert [each[:2].hex() for each in (fast, slow, fm)] == ["4080", "4010", "4001"]
    assert bytes(each[5] for each in ids) in bytes((1, 2, 3, 4, 6, 7, 8, 9)) * 2


def send(zx, command):
    for byte in bytes.fromhex(command):
        out(zx, 0x3FFD, byte)


def test_a_seek_is_sensed_only_when_it_has_ended():
    zx = plus_3(blank_plus3())
    send(zx, "03 0f 03  0f 00 14  08")  # 20 steps of 32 ms
    assert [read_port(zx, port) for port in (0x3FFD, 0x2FFD)] == [0x80, 0x81]
    zx.run(frames=30)
    assert ask(zx, "08") == b"\x80"
    zx.run(frames=2)
    assert (ask(zx, "08"), read_port(zx, 0x2FFD)) == (b"\x20\x14", 0x80)


def test_a_write_that_overruns_leaves_a_bad_crc():
    zx = plus_3(extended((1, 0, 1, 2, 0, 0, PATTERN)))
    send(zx, "45 00 01 00 01 02 01 2a ff")
    zx.run(frames=12)
    assert [read_port(zx, 0x3FFD) for _ in range(7)][:2] == [0x40, 0x10]
    assert ask(zx, "46 00 01 00 01 02 01 2a ff")[-7:-4] == b"\x40\x20\x20"


def test_a_track_in_fm_is_found_only_in_fm():
    zx = plus_3(blank_plus3())
    ask(zx, "0d 00 00 01 1b 55", bytes((0, 0, 1, 0)))
    assert ask(zx, "06 00 00 00 01 00 01 1b 80")[:-4] == b"\x55" * 128 + b"\x40\x80\0"
    assert ask(zx, "4a 00")[:2] == b"\x40\x01"


def test_a_track_in_fm_stays_so_in_a_dsk(tmp_path):
    zx = plus_3(blank_plus3())
    ask(zx, "0d 00 00 01 1b 55", bytes((0, 0, 1, 0)))
    zx.disk.save(tmp_path / "fm.dsk")
    zx = plus_3(tmp_path / "fm.dsk")
    assert ask(zx, "06 00 00 00 01 00 01 1b 80")[:128] == b"\x55" * 128
    assert ask(zx, "4a 00")[:2] == b"\x40\x01"


@pytest.mark.parametrize("drive", ["a", "b"])
def test_a_sweep_undoes_writes_to_a_disk(drive):
    zx, unit = plus_3(blank_plus3()), "ab".index(drive)
    zx.disk.insert(blank_plus3(), drive)
    read, write = (bytes([command, unit, 0, 0, 1, 2, 1, 0x2A, 0xFF]) for command in (0x46, 0x45))
    sent = read + write + PATTERN + read
    zx.memory[0x9000 : 0x9000 + len(sent)] = sent
    # Three commands, and then B and C are the sector's first byte before the write and after it.
    start(zx, CONVERSE + "c9" + "cd 00 80" * 3 + "3a 00 a0  47  3a 0e a2  4f  c9")
    sweep = zx.sweep(0x8024, hl=0x9000, de=0xA000, ix=range(40))
    assert (sweep.registers.bc == 0xE500).all()


@pytest.mark.parametrize(("times", "least"), [("af 03", 200), ("af ff", 508 + 200)])
def test_a_search_ends_at_the_second_index_pulse_after_the_head_has_loaded(times, least):
    zx = plus_3(blank_plus3())
    send(zx, f"03 {times}  46 00 00 00 63 02 63 2a ff")
    start(zx, "01 fd 2f  ed 78  f2 03 80" + FOREVER)
    zx.wait_for(lambda zx: zx.registers.pc == 0x8008)
    assert least < milliseconds(zx) < least + 225


def test_each_drive_has_its_own_head():
    zx = plus_3(blank_plus3())
    assert ask(zx, "04 01") == b"\x01"  # no drive at all
    zx.disk.insert(blank_plus3(), "b")
    for command in "0f 01 07", "0f 00 02":
        ask(zx, command)
    assert [ask(zx, command)[3] for command in ("4a 00", "4a 01")] == [2, 7]


# The WD1793

# A ROM of our own in TR-DOS's place, from its back door on. At 3D30: OUT (C),A. At 3D33: IN A,(C).
# At 3D40, 3D60 and 3D80: give the command in A, then read, write or slowly read (HL) until it has finished.
_TRANSFER = "d3 1f  0e 7f  db ff  e6 c0  28 fa  f8  ed {}"
_ROUTINES = (
    _TRANSFER.format("a2 18 f5"),
    _TRANSFER.format("a3 18 f5"),
    _TRANSFER.format("a2 e3 e3 e3 e3 18 f1"),
)
ROM = bytes(0x3D30) + bytes.fromhex("ed 79 c9  ed 78 c9").ljust(16)
ROM = (ROM + b"".join(bytes.fromhex(code).ljust(32) for code in _ROUTINES)).ljust(0x4000)
READS, WRITES, DAWDLES = 0x3D40, 0x3D60, 0x3D80


class Beta:
    def __init__(self, *faults):
        self.zx = rig(FOREVER, "pentagon")
        faults = [*faults, *[0] * 16]
        tracks = {
            (c, 0): tuple(Sector(c, 0, r, 1, PATTERN[:256], faults[r - 1]) for r in range(1, 17))
            for c in range(80)
        }
        for drive in disks.A, disks.B:
            self.zx._engine.apply(InsertDisk(Disk(TR_DOS, tracks), ROM, drive))
        out(self.zx, 0x7FFD, 0x10)
        self.put(0xFF, 0x3C)

    def call(self, address, **registers):
        return self.zx.call(address, frame_tstate=self.zx.frame_tstate, **registers)

    def put(self, port, value):
        self.call(0x3D30, bc=port, a=value)

    def get(self, port):
        return self.call(0x3D33, bc=port).registers.a

    def obey(self, command, routine=READS, data=b""):
        """The bytes that were moved. `took` is then in milliseconds."""
        self.zx.memory[0x9000 : 0x9000 + len(data)] = data
        result = self.call(routine, a=command, hl=0x9000)
        self.took = result.tstates * 1000 / self.zx._machine.model.timing.clock
        return self.zx.memory[0x9000 : result.registers.hl]


@pytest.mark.parametrize("real_time", [False, True])
def test_the_wd1793s_probe(real_time, tmp_path):
    need("trdos.rom", packaged=False)
    zx = Spectrum("pentagon", real_time_disk=real_time)
    zx.disk.insert(scl())
    probe(zx, "wd1793", tmp_path).run(frames=80)
    assert 58 <= zx.registers.hl <= 60  # frames for 40 steps of 30 ms


@pytest.mark.parametrize(("rate", "each"), [(0, 6), (1, 12), (2, 20), (3, 30)])
def test_step_rates(rate, each):
    beta = Beta()
    beta.put(0x7F, 10)
    beta.obey(0x18 | rate)
    assert (round(beta.took), beta.get(0x3F)) == (10 * each, 10)


def test_a_seek_is_busy_and_can_be_stopped_on_its_way():
    beta = Beta()
    beta.put(0x7F, 70)
    beta.put(0x1F, 0x1B)
    start(beta.zx, FOREVER)
    beta.zx.run(tstates=350_000)  # 100 ms, in which four steps begin
    assert (beta.get(0x1F) & 1, beta.get(0xFF) & 0x80) == (1, 0)
    beta.put(0x1F, 0xD0)
    assert (beta.get(0x3F), beta.obey(0xC0)[0]) == (4, 4)


def test_sectors_come_round_in_turn_and_a_search_takes_five_pulses():
    beta = Beta()
    assert bytes(beta.obey(0xC0)[2] for _ in range(5)) in bytes(range(1, 17)) * 2
    beta.put(0x5F, 3)
    assert beta.obey(0x80) == beta.obey(0x80) == PATTERN[:256]
    assert (round(beta.took), beta.get(0x1F)) == (200, 0)
    beta.put(0x5F, 17)
    assert (beta.obey(0x80), beta.get(0x1F)) == (b"", 0x10) and 800 < beta.took <= 1000


def test_a_slow_reader_loses_data_and_the_sector_goes_on_to_its_end():
    beta = Beta()
    beta.put(0x5F, 1)
    found = beta.obey(0x80, DAWDLES)
    assert len(found) < 220 and found[-1] >= 254 and beta.get(0x1F) == 0x04


def test_a_write_that_is_not_given_its_first_byte_writes_nothing():
    beta = Beta()
    beta.put(0x5F, 1)
    beta.put(0x1F, 0xA0)
    start(beta.zx, FOREVER)
    beta.zx.run(frames=12)
    assert (beta.get(0x1F), beta.obey(0x80), beta.get(0x1F)) == (0x04, PATTERN[:256], 0)


@pytest.mark.parametrize(("fault", "length", "status"), [(BAD_DATA, 256, 0x08), (BAD_ID, 0, 0x18)])
def test_bad_crcs(fault, length, status):
    beta = Beta(fault)
    beta.put(0x5F, 1)
    assert (len(beta.obey(0x80)), beta.get(0x1F)) == (length, status)


_ID, _DATA = b"\xfe\0\0\1\1", b"\xfb" + PATTERN[:256]


@pytest.mark.parametrize(
    ("image", "length", "status"),
    [
        pytest.param(fdi(0x02, PATTERN), 256, 0, id="fdi good"),
        pytest.param(fdi(0x00, PATTERN), 256, 0x08, id="fdi bad data"),
        pytest.param(fdi(0x40, b""), 0, 0x10, id="fdi no data"),
        pytest.param(udi((_ID, True), (_DATA, True)), 256, 0, id="udi good"),
        pytest.param(udi((_ID, True), (_DATA, False)), 256, 0x08, id="udi bad data"),
        pytest.param(udi((_ID, True)), 0, 0x10, id="udi no data"),
        pytest.param(udi((_ID, False), (_DATA, True)), 0, 0x18, id="udi bad id"),
        pytest.param(udi((_ID, False), (_DATA, False)), 0, 0x18, id="udi both bad"),
        pytest.param(udi((_ID, True), (_DATA, True), is_fm=True), 0, 0x10, id="udi fm"),
    ],
)
def test_an_images_faults_reach_the_program(image, length, status):
    beta = Beta()
    beta.zx._engine.apply(InsertDisk(formats.read(image), ROM))
    beta.put(0x5F, 1)
    assert (beta.obey(0x80), beta.get(0x1F)) == (PATTERN[:length], status)


@pytest.mark.parametrize(("system", "other", "sync"), [(0x3C, 0x5C, "f5 f5 f5"), (0x5C, 0x3C, "")])
def test_a_track_is_formatted_in_one_turn_and_found_only_in_its_density(system, other, sync):
    beta = Beta()
    beta.put(0xFF, system)
    stream = bytes.fromhex(f"4e 00 {sync} fe 00 00 42 00 f7 4e 00 {sync} fb") + b"\x11" * 128 + b"\xf7"
    for _ in range(2):
        written = beta.obey(0xF0, WRITES, stream.ljust(6250, b"\x4e"))
    assert len(written) == (6250 if sync else 3125) - 2 and beta.get(0x1F) == 0
    beta.put(0x5F, 0x42)
    assert (beta.obey(0x80), beta.get(0x1F)) == (b"\x11" * 128, 0)
    beta.put(0xFF, other)
    assert (beta.obey(0x80), beta.get(0x1F)) == (b"", 0x10)


def test_two_heads_share_one_track_register():
    beta = Beta()
    beta.put(0x7F, 5)
    beta.obey(0x18)
    beta.put(0xFF, 0x3D)
    assert (beta.get(0x3F), beta.obey(0xC0)[0]) == (5, 0)


# Translation


def test_a_translated_probe_ends_as_an_interpreted_one(tmp_path):
    plain = probed_plus_3(tmp_path)
    plain.run(frames=60)
    quick = plain.fork()
    plain.run(frames=150)
    quick.translate(frames=150)
    quick.run(frames=150)
    assert everything(quick) == everything(plain)
