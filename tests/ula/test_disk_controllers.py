"""Both controllers, worked by small Z80 programs. The expected bytes are the data sheets'."""

import binascii

import pytest

import rubberkey_roms as roms
from rubberkey.engine.inputs import InsertDisk
from rubberkey.machine import disks
from rubberkey_media import formats
from tests.disk_images import blank_plus3, extended, scl
from tests.rig import FOREVER, out, read_port, rig, start

PATTERN = bytes(range(256)) * 2
# While the controller is busy: send (HL) if it wants a byte, or store its byte at (DE). It keeps up.
CONVERSE = (
    "01 fd 3f  18 10"  # the first byte is sent in any case
    "06 2f  ed 78  87  30 fb  06 3f  fa 1c 80  e6 20  28 0e"
    "7e 23 ed 79  c3 05 80"
    "ed 78 12 13  c3 05 80"
)


def plus_3(image):
    zx = rig(FOREVER, "plus3", options={"rom": roms.genuine(("48.rom",)) * 4})
    zx.disk.insert(image)
    out(zx, 0x1FFD, 8)  # the motor
    return zx


def ask(zx, command, data=b""):
    sent = bytes.fromhex(command) + data
    zx.memory[0x9000 : 0x9000 + len(sent)] = sent
    start(zx, CONVERSE + FOREVER, hl=0x9000, de=0xA000)
    zx.run(frames=1)
    zx.wait_for(lambda zx: zx.registers.pc == 0x8023, 100)
    assert zx.registers.hl == 0x9000 + len(sent)
    return zx.memory[0xA000 : zx.registers.de]


def test_a_good_read_runs_off_the_end_of_the_cylinder():
    zx = plus_3(extended((0, 0, 2, 2, 0, 0, PATTERN[::-1]), (0, 0, 1, 2, 0, 0, PATTERN)))
    assert ask(zx, "46 00 00 00 01 02 02 2a ff")[:-4] == PATTERN + PATTERN[::-1] + b"\x40\x80\0"


@pytest.mark.parametrize(
    ("sector", "command", "length", "status"),
    [
        ((0, 0, 9, 2, 0, 0), "46", 0, "40 04 00"),  # not there
        ((7, 0, 1, 2, 0, 0), "46", 0, "40 04 10"),  # another cylinder's
        ((0, 0, 1, 2, 0x20, 0x20), "46", 512, "40 20 20"),  # a bad CRC in the data
        ((0, 0, 1, 2, 0x20, 0), "46", 0, "40 20 00"),  # and in the ID
        ((0, 0, 1, 2, 1, 1), "46", 0, "40 01 01"),  # no data mark
        ((0, 0, 1, 2, 0, 0x40), "4c", 512, "40 80 00"),  # deleted, and read as such
        ((0, 0, 1, 2, 0, 0x40), "66", 0, "40 80 40"),  # deleted, and skipped
        ((5, 6, 7, 2, 0, 0), "42", 512, "40 84 00"),  # a whole track, whatever its IDs
    ],
)
def test_faults_are_reported(sector, command, length, status):
    answer = ask(plus_3(extended((*sector, PATTERN))), f"{command} 00 00 00 01 02 01 2a ff")
    assert (len(answer) - 7, answer[-7:-4].hex(" ")) == (length, status)


@pytest.mark.parametrize("stored", [PATTERN + PATTERN[::-1], b"\xe5" * 512], ids=["two readings", "one"])
def test_a_weak_sector_reads_differently(stored):
    zx = plus_3(extended((0, 0, 2, 2, 0x20, 0x20, stored)))
    first, second = (ask(zx, "46 00 00 00 02 02 02 2a ff")[:512] for _ in range(2))
    assert first == stored[:512] != second
    assert second == stored[512:] or second[:256] == first[:256]


def test_seeking_sensing_formatting_writing_and_scanning():
    zx = plus_3(blank_plus3())
    assert [ask(zx, command).hex() for command in ("04 00", "0f 00 05")] == ["30", ""]
    zx.run(frames=4)
    assert [ask(zx, command).hex() for command in ("08", "08", "1f")] == ["2005", "80", "80"]
    assert ask(zx, "4d 00 01 02 2a 77", bytes.fromhex("09 01 c1 01 09 01 c2 01"))[:3] == bytes(3)
    assert {ask(zx, "4a 00")[3:].hex() for _ in range(2)} == {"0901c101", "0901c201"}
    assert ask(zx, "45 00 09 01 c2 01 c2 2a ff", PATTERN[:256])[:3] == b"\x40\x80\0"
    assert ask(zx, "46 00 09 01 c1 01 c2 2a ff")[:512] == b"\x77" * 256 + PATTERN[:256]
    assert [ask(zx, "51 00 09 01 c1 01 c1 2a 01", byte * 256)[2] for byte in (b"\x77", b"\x78")] == [8, 4]
    out(zx, 0x1FFD, 0)
    assert ask(zx, "4a 00")[0] == 0x48


def test_a_transfer_that_is_left_overruns():
    zx = plus_3(blank_plus3())
    for byte in bytes.fromhex("46 00 00 00 01 02 01 2a ff"):
        out(zx, 0x3FFD, byte)
    zx.run(frames=12)
    assert [read_port(zx, port) for port in (0x2FFD, 0x3FFD, 0x3FFD)] == [0xD0, 0x40, 0x10]


# A ROM of our own in TR-DOS's place. At 3D00: OUT (C),A. At 3D03: IN A,(C).
# At 3D06 and 3D17: give the command in A, then move bytes to or from (HL) until it has finished.
_TRANSFER = "d3 1f  0e 7f  db ff  e6 c0  28 fa  f8  ed {}  18 f5  00 00"
ROM = bytes(0x3D00) + bytes.fromhex("ed 79 c9  ed 78 c9" + _TRANSFER.format("a2") + _TRANSFER.format("a3"))


@pytest.fixture
def pentagon():
    zx = rig(FOREVER, "pentagon")
    disk = formats.read(scl((b"code", b"C", 0, 8192, PATTERN * 16)))
    zx._engine.apply(InsertDisk(disk, ROM.ljust(0x4000, b"\0")))
    out(zx, 0x7FFD, 0x10)
    zx.call(0x3D00, bc=0xFF, a=0x3C)
    zx.run(frames=1)
    return zx


def put(zx, port, value):
    zx.call(0x3D00, bc=port, a=value)


def get(zx, port):
    return zx.call(0x3D03, bc=port).registers.a


def transfer(zx, command, data=None):
    if data:
        zx.memory[0x9000 : 0x9000 + len(data)] = data
    return zx.memory[0x9000 : zx.call(0x3D17 if data else 0x3D06, a=command, hl=0x9000).registers.hl]


def test_the_rom_and_its_ports_come_and_go_with_fetches(pentagon):
    put(pentagon, 0x5F, 7)
    assert get(pentagon, 0x5F) == 7
    assert read_port(pentagon, 0x5F) == 0xFF and pentagon.memory[0x3D00] == 0  # the font's space
    out(pentagon, 0x7FFD, 0)
    start(pentagon, "c3 03 3d", bc=0x5F)
    pentagon.run(tstates=14)
    assert pentagon.memory[0x3D03] != 0xED  # 128 BASIC keeps it out


def test_reading_and_writing_sectors(pentagon):
    put(pentagon, 0x5F, 9)
    assert transfer(pentagon, 0x80)[0xE1:0xE8] == bytes((0, 3, 0x16, 1, 0xD0, 9, 0x10))
    put(pentagon, 0x7F, 1)
    assert (transfer(pentagon, 0x1C), get(pentagon, 0x3F), get(pentagon, 0x1F) & 0xFD) == (b"", 1, 0x20)
    put(pentagon, 0x5F, 15)
    assert (transfer(pentagon, 0x90), get(pentagon, 0x1F)) == (
        PATTERN,
        0x10,
    )  # on until there is no sector 17
    put(pentagon, 0xFF, 0x2C)
    put(pentagon, 0x5F, 2)
    transfer(pentagon, 0xA0, b"\x42" * 256)
    assert disks.in_drive(pentagon._machine).sector(1, 1, 2, 256) == b"\x42" * 256


def test_formatting_ids_and_whole_tracks(pentagon):
    stream = bytes.fromhex("4e 4e 00 f5 f5 f5 fe 00 00 42 00 f7 4e 00 f5 f5 f5 fb") + b"\x11" * 128 + b"\xf7"
    transfer(pentagon, 0xF0, stream.ljust(6250, b"\x4e"))
    marked = bytes.fromhex("a1 a1 a1 fe 00 00 42 00")
    marked += binascii.crc_hqx(marked, 0xFFFF).to_bytes(2, "big")
    assert transfer(pentagon, 0xC0) == marked[4:]
    track = transfer(pentagon, 0xE0)
    assert len(track) == 6250 and marked in track and b"\xfb" + b"\x11" * 128 in track


def test_the_index_hole_comes_round_five_times_a_second(pentagon):
    put(pentagon, 0x1F, 0xD0)
    times = [*range(0, 70_000, 7000)] * 50  # a second
    seen = "".join(str(pentagon.call(0x3D03, frame_tstate=t, bc=0x1F).registers.a & 2) for t in times)
    assert seen.count("02") == 5


@pytest.mark.parametrize(("kind", "found"), [(0x16, False), (0x17, True), (0x19, True)])
def test_a_disk_of_40_cylinders_is_read_with_two_steps_for_each(pentagon, kind, found):
    put(pentagon, 0x5F, 9)
    transfer(pentagon, 0xA0, bytes([kind]) * 256)
    put(pentagon, 0x7F, 2)
    transfer(pentagon, 0x18)
    put(pentagon, 0x3F, 1)
    assert transfer(pentagon, 0x80) == PATTERN[:256] * found


def test_a_format_whose_disk_is_taken_out_leaves_the_drive_empty(pentagon):
    put(pentagon, 0x1F, 0xF0)
    pentagon.disk.eject()
    assert get(pentagon, 0x1F) & 0x84 == 0x84  # not ready, and lost data
    assert disks.in_drive(pentagon._machine) is None
