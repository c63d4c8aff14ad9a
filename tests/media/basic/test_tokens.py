import re

import rubberkey_roms as roms
from rubberkey_media.basic import reports, tokens


def table(rom, start, count):
    """The ROM ends each entry by setting bit 7 of its last character."""
    entries = re.findall(rb"[\0-\x7f]*[\x80-\xff]", rom[start:])[:count]
    return [entry[:-1].decode() + chr(entry[-1] & 0x7F) for entry in entries]


def test_keywords_are_spelt_as_in_the_rom():
    assert dict(enumerate(table(roms.genuine(("48.rom",)), 0x0096, 91), 0xA5)) == tokens.KEYWORDS


def test_reports_are_worded_as_in_the_rom():
    ours = [reports.report_of(number, 1, 1, "48k").message for number in range(28)]
    assert ours == table(roms.genuine(("48.rom",)), 0x1392, 28)


def test_reports_of_128_basic_are_worded_as_in_its_rom():
    rom = roms.genuine(("128-0.rom",))
    for index, code in enumerate("abcdefghijklmno"):
        start = int.from_bytes(rom[0x046C + 2 * index :][:2], "little")
        assert str(reports.report_of(29 + index, 5, 2, "128k")) == f"{code} {table(rom, start, 1)[0]}, 5:2"
