"""The ZX Printer, the Kempston mouse and TurboSound."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rubberkey import Error, Spectrum
from rubberkey.errors import MediaWarning
from rubberkey.frontends.cli import main
from rubberkey.machine import snapshots, szx_chunk
from rubberkey_media.screen import bitmap_lines
from rubberkey_media.snapshot import szx
from rubberkey_ula import hardware
from rubberkey_ula.devices import printer

FOR_EVER = "18fe"


def ran(listing, **options):
    zx = Spectrum(**options)
    zx.load(listing.encode())
    zx.settle()
    return zx


def execute(zx, code, frames=1):
    data = bytes.fromhex(f"f3 {code} {FOR_EVER}")
    zx.memory[0x8000 : 0x8000 + len(data)] = data
    zx.registers.pc = 0x8000
    zx.run(frames=frames)


def out(port, *values):
    return f"01{port & 255:02x}{port >> 8:02x}" + "".join(f"3e{value:02x}ed79" for value in values)


def read(zx, port):
    execute(zx, f"01{port & 255:02x}{port >> 8:02x} ed78")
    return zx.registers.a


def resumed(zx, tmp_path):
    zx.save(tmp_path / "a.szx")
    return Spectrum.open(tmp_path / "a.szx")


# The printer


def test_lprint_and_llist_give_text_in_the_roms_font():
    zx = ran('10 LPRINT "£5 fine";TAB 31;"|": LPRINT : LLIST')
    assert zx.printer.text.split("\n") == [
        "£5 fine".ljust(31) + "|",
        "",
        '  10 LPRINT "£5 fine";TAB 31;"|"',
        ": LPRINT : LLIST",
    ]
    five = zx.memory[0x3C00 + 8 * ord("5") :][:8]
    assert np.packbits(zx.printer.pixels[:8, 8:16, 0] == 0).tobytes() == bytes(five)


def test_copy_gives_every_dot_of_the_top_22_lines():
    zx = ran("10 FOR a=16384 TO 22527 STEP 7: POKE a,PEEK (a-16384): NEXT a: COPY : PAUSE 0")
    wanted = np.unpackbits(bitmap_lines(bytes(zx.memory[16384:22528]))[:176], axis=1)
    assert np.array_equal(zx.printer.pixels, np.dstack([255 - 255 * wanted] * 3))


def test_only_port_fb_answers_and_only_if_fitted():
    assert [read(Spectrum(), port) & 0x40 for port in (0xFB, 0xFFFB, 0xF3)] == [0, 0, 0x40]
    assert ran("10 COPY", printer=False).printer.pixels.shape == (0, 256, 3)


def test_settling_waits_for_a_long_printout():
    zx = Spectrum()
    zx.load(b"10 FOR n=1 TO 40: LPRINT n: NEXT n")
    zx.settle(timeout=120)
    assert zx.printer.text.split() == [str(n) for n in range(1, 41)]


def test_a_line_that_break_cuts_short_does_not_spoil_the_next():
    zx = Spectrum()
    zx.load(b'10 LPRINT "first"')
    zx.wait_for(lambda zx: len(zx.printer.pixels) == 4)
    zx.press("caps+space")
    zx.type('LPRINT : LPRINT "second"\n')
    zx.settle()
    assert len(zx.printer.pixels) % 8 and zx.printer.text.endswith("\nsecond")


def test_every_copy_goes_on_in_the_middle_of_a_row(tmp_path):
    zx = Spectrum()
    zx.load(b'10 LPRINT "one": LPRINT "two"')
    zx.wait_for(lambda zx: len(zx.printer.pixels) == 11)
    state = zx.checkpoint()
    twins = [zx.fork(), pickle.loads(pickle.dumps(zx)), resumed(zx, tmp_path)]
    with zx.record(tmp_path / "a.rzx"):
        zx.run(frames=40)
    zx.restore(state)
    assert len(zx.printer.pixels) == 11
    for each in zx, *twins, Spectrum.open(tmp_path / "a.rzx"):
        each.run(frames=40)
        assert each.printer.text == "one\ntwo"


def test_the_paper_outlasts_a_reset_until_it_is_torn_off(tmp_path):
    zx = ran('10 LPRINT "kept"')
    zx.reset()
    assert zx.printer.text == "kept"
    with pytest.warns(MediaWarning, match="paper is lost"):
        zx.save(tmp_path / "a.z80")
    zx.printer.clear()
    with pytest.raises(Error, match="nothing has been printed"):
        zx.printer.save(tmp_path / "a.png")


def test_a_checkpoint_holds_only_the_paper_that_is_used():
    def size(zx):
        return sum(len(data) for _, data in zx._machine.checkpoint().image)

    assert size(ran("10 COPY")) - size(ran("10 COPY", printer=False)) < 8000
    assert size(Spectrum()) < 100_000


def test_running_out_of_paper_is_told():
    zx = Spectrum()
    printer.set_paper(zx._machine.ula, bytes(printer.ROW_SIZE * (8192 * 8 - 8)))
    zx.type('LPRINT "last": LPRINT "lost"\n')
    zx.settle()
    with pytest.warns(MediaWarning, match="ran out after 8,192 lines"):
        assert zx.printer.text == "\n" * 8191 + "last"


@pytest.mark.parametrize("damage", [{"dot": 384}, {"is_on_paper": 1}, {"paper": "AAAA"}])
def test_a_damaged_printer_is_refused(damage, monkeypatch):
    machine = Spectrum()._machine
    kept = hardware.kept(machine.ula, machine.board)
    monkeypatch.setattr(hardware, "kept", lambda *_: {"printer": kept["printer"] | damage})
    with pytest.raises(Error, match="damaged"):
        Spectrum.open(szx.write(snapshots.take(machine, private=True))[0])


def test_the_command_keeps_the_paper_or_says_that_it_has_not(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.bas").write_text('10 LPRINT "Total: £3"', encoding="utf-8")

    def errors(*words, status=0):
        assert main(["run", *words]) == status
        return capsys.readouterr().err

    assert "--printer NAME.txt" in errors("a.bas")
    assert not errors("a.bas", "--printer", "a.txt", "--printer", "a.png")
    assert (tmp_path / "a.txt").read_text(encoding="utf-8") == "Total: £3\n"
    assert Image.open("a.png").size == (256, 8)
    assert not errors("a.bas", "--no-printer") + errors("a.bas", "--save", "a.szx") + errors("a.szx")
    assert ".png or .txt" in errors("a.bas", "--printer", "a.pdf", status=2)


# The mouse


def test_the_mouse_counts_right_and_up_and_leaves_the_joystick_alone(tmp_path):
    zx = Spectrum(mouse=True)
    zx.mouse.move(5, 3)
    zx.mouse.hold("left")
    assert [read(zx, port) for port in (0xFBDF, 0xFFDF, 0xFADF, 0x1F)] == [5, 253, 0xFD, 0]
    zx.mouse.release("left")
    zx.mouse.hold("right")
    assert read(zx.fork(), 0xFADF) == 0xFE
    assert [read(resumed(zx, tmp_path), port) for port in (0xFBDF, 0xFFDF)] == [5, 253]
    with pytest.raises(Error, match="mouse=True"):
        Spectrum().mouse.move(1, 1)


def test_a_recording_has_the_mouse(tmp_path):
    zx = Spectrum(mouse=True)
    zx.load(b"10 PRINT AT 0,0;IN 64479: GO TO 10")
    with zx.record(tmp_path / "a.rzx"):
        for _ in range(3):
            zx.mouse.move(41, 0)
            zx.run(frames=10)
    again = Spectrum.open(tmp_path / "a.rzx")
    again.replay.finish()
    assert again.screen.text.startswith("123")


def test_the_standard_chunks_alone_bring_the_hardware():
    plain = snapshots.take(Spectrum()._machine, private=False)
    data = szx.write(replace(plain, mouse=True, printer=False))[0]
    assert b"AMXM\7\0\0\0\2\0\0\0\0\0\0" in data and b"ZXPR\2\0\0\0\0\0" in data
    assert dict(Spectrum.open(data)._machine.board.add_ons) == {"mouse": True, "printer": False}


# TurboSound


def tone(channel, period):
    registers = {2 * channel: period, 7: 0x3F ^ 1 << channel, 8 + channel: 15}
    return "".join(out(0xFFFD, register) + out(0xBFFD, value) for register, value in registers.items())


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_each_chip_has_its_own_registers_and_selection(model):
    zx = Spectrum(model, ay="turbosound")
    execute(zx, out(0xFFFD, 0) + out(0xBFFD, 0x11) + out(0xFFFD, 0xFE, 2) + out(0xBFFD, 0x22))
    assert read(zx, 0xFFFD) == 0x22
    execute(zx, out(0xFFFD, 0xFF))
    assert read(zx, 0xFFFD) == 0x11


def test_both_chips_sound_each_on_its_own_side(tmp_path):
    zx = Spectrum("128k", ay="turbosound")
    execute(zx, tone(0, 111) + out(0xFFFD, 0xFE) + tone(2, 222), frames=3)
    twins, frames = [zx.fork(), resumed(zx, tmp_path)], []
    for _ in range(10):
        for each in zx, *twins:
            each.run(frames=1)
            assert np.array_equal(each.stereo_sound, zx.stereo_sound)
        frames.append(zx.stereo_sound)
    sound = np.concatenate(frames)
    pitches = abs(np.fft.rfft(sound, axis=0)).argmax(axis=0) * 44100 / len(sound)
    assert pitches == pytest.approx([1_773_450 / 16 / 111, 1_773_450 / 16 / 222], abs=5)
    assert szx_chunk.losses(szx_chunk.write(zx._machine)) == [szx_chunk.TURBOSOUND_LOST]


def test_a_program_for_one_chip_sounds_the_same():
    plain, turbo = Spectrum("128k"), Spectrum("128k", ay="turbosound")
    for zx in plain, turbo:
        execute(zx, tone(1, 99), frames=3)
    assert plain.sound.any() and np.array_equal(plain.sound, turbo.sound)
