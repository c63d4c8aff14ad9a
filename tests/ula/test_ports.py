import pytest

from tests.rig import FIRST_PIXEL, LINE, MODELS, out, read_port, rig

KEYS = (
    "caps z x c v  a s d f g  q w e r t  1 2 3 4 5  0 9 8 7 6  p o i u y  enter l k j h  space symbol m n b"
)


def test_every_key_has_its_place_in_the_matrix():
    zx = rig("00")
    for number, key in enumerate(KEYS.split()):
        zx.hold(key)
        rows = [read_port(zx, 0xFFFE ^ 0x100 << row) & 0x1F for row in range(8)]
        assert rows == [0x1F ^ (1 << number % 5 if row == number // 5 else 0) for row in range(8)]
        zx.release(key)


def test_selected_rows_are_combined_on_any_even_port():
    zx = rig("00")
    zx.hold("z+e")
    assert [read_port(zx, port) for port in (0x00FE, 0xFA22, 0xFFFE)] == [0xB9, 0xB9, 0xBF]


@pytest.mark.parametrize(
    ("model", "issue", "expected"),
    [("48k", 3, [0xBF, 0xBF, 0xFF]), ("48k", 2, [0xBF, 0xFF, 0xFF]), ("128k", 3, [0xBF, 0xBF, 0xFF])],
)
def test_ear_echoes_the_last_out(model, issue, expected):
    zx, found = rig("00", model, options={"issue": issue}), []
    for value in 0x00, 0x08, 0x10:
        out(zx, 0x80FE, value)
        found.append(read_port(zx, 0xFFFE))
    assert found == expected


def test_kempston():
    zx = rig("00")
    for bit, name in enumerate(["right", "left", "down", "up", "fire"]):
        zx.hold(f"joy-{name}")
        assert (read_port(zx, 0x1F), read_port(zx, 0xAB01), read_port(zx, 0x3F)) == (1 << bit, 1 << bit, 0xFF)
        zx.release()
    assert read_port(rig("00", options={"kempston": False}), 0x1F) == 0xFF


@pytest.mark.parametrize(("model", "bank"), [("48k", 5), ("128k", 5), ("128k", 7)])
def test_floating_bus(model, bank):
    booted = rig("00", model)
    if bank == 7:
        out(booted, 0x7FFD, 0x08)
    screen = booted.memory.banks[bank]
    screen[0x100:0x104], screen[0x1800:0x1804] = b"\1\2\3\4", b"\x11\x12\x13\x14"  # the second line
    first = FIRST_PIXEL[model] + 2 + LINE[model]
    # The IN samples 11 T-states after it starts.
    found = [read_port(booted.fork(), 0x80FF, t - 11) for t in range(first - 1, first + 13)]
    assert found == [255, 1, 0x11, 2, 0x12, 255, 255, 255, 255, 3, 0x13, 4, 0x14, 255]
    for t in first + 128, first - 2 * LINE[model], first + 191 * LINE[model]:
        assert read_port(booted.fork(), 0x80FF, t - 11) == 0xFF


def test_paging_and_its_lock():
    zx = rig("00", "128k")
    for bank in range(8):
        zx.memory.banks[bank][0x3000] = 0xA0 + bank
    for bank in range(8):
        out(zx, 0x1234 | 1, bank)  # only A15 and A1 are decoded
        assert [zx.memory[address] for address in (0x7000, 0xB000, 0xF000)] == [0xA5, 0xA2, 0xA0 + bank]
    rom_0 = zx.memory[:16]
    out(zx, 0x7FFD, 0x31)
    assert rom_0 != zx.memory[:16] == rig("00").memory[:16]
    out(zx, 0x7FFD, 0x03)
    assert zx.memory[0xF000] == 0xA1


def test_reading_the_paging_port_latches_the_bus():
    zx = rig("00", "128k")
    zx.memory.banks[7][0] = 0x77
    assert (read_port(zx, 0x7FFD), zx.memory[0xC000]) == (0xFF, 0x77)


def test_a_48k_has_no_paging_and_no_ay():
    zx = rig("00")
    zx.memory[0xC000] = 42
    for port in 0x7FFD, 0xFFFD, 0xBFFD:
        out(zx, port, 1)
    assert (zx.memory[0xC000], read_port(zx, 0xFFFD)) == (42, 0xFF)


@pytest.mark.parametrize("model", MODELS)
def test_rom_cannot_be_written(model):
    zx = rig("77 18 fe", model, hl=0x1000, a=0x5A)
    before = zx.memory[:0x4000]
    zx.run(frames=1)
    assert zx.memory[:0x4000] == before


def test_ay_registers_read_back_masked():
    zx, found = rig("00", "128k"), []
    for register in range(16):
        out(zx, 0xC001, register)
        out(zx, 0x8001, 0xFF)
        found.append(read_port(zx, 0xFFFD))
    assert bytes(found).hex(" ") == "ff 0f ff 0f ff 0f 1f ff 1f 1f 1f ff ff 0f bf ff"
    for port, value in (0xFFFD, 14), (0xBFFD, 0x4F):
        out(zx, port, value)
    assert read_port(zx, 0xFFFD) == 0x0F
