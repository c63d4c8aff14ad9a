import io
import pickle
import random

import pytest

import rubberkey
from rubberkey import Spectrum
from rubberkey.frontends.cli import main

STORES = {
    "byte": ("byte", lambda n: bytes([n // 100])),
    "word": ("word", lambda n: n.to_bytes(2, "little")),
    "high first": ("word", lambda n: n.to_bytes(2, "big")),
    "bcd": ("bcd", lambda n: bytes.fromhex(f"{n:06}")),
    "bcd low first": ("bcd", lambda n: bytes.fromhex(f"{n:06}")[::-1]),
    "ascii": ("digits", lambda n: b"%05d" % n),
    "digits": ("digits", lambda n: bytes(map(int, f"{n:05}"))),
    "digits low first": ("digits", lambda n: bytes(map(int, f"{n:05}"))[::-1]),
}


@pytest.mark.parametrize(("name", "address"), [*((name, 0xBFFF) for name in STORES), ("word", 0x9000)])
def test_every_form_is_found_among_noise(name, address):
    (kind, store), zx, noise = STORES[name], Spectrum(), random.Random(name)
    search = zx.search()
    for number in 120, 995, 12345:
        zx.memory[0x8000:] = noise.randbytes(0x8000)
        data = store(number)
        zx.memory[address - 1 : address + len(data) + 1] = b"\xff" + data + b"\xff"
        search.equal(wanted := number // 100 if name == "byte" else number)
    (match,) = search
    assert (match.address, match.kind, match.size, match.value) == (address, kind, len(data), wanted)
    other = zx.fork()
    other.memory[address : address + len(data)] = store(20000)
    assert pickle.loads(pickle.dumps(match))(other) == (200 if name == "byte" else 20000)


def test_each_way_of_narrowing():
    def kept(narrow):
        zx = Spectrum()
        zx.memory[0x9000:0x9005] = [50] * 5
        search = zx.search("byte")
        zx.memory[0x9000:0x9005] = [50, 51, 60, 49, 40]
        return [match.address - 0x9000 for match in narrow(search) if 0x9000 <= match.address < 0x9005]

    assert kept(lambda search: search.unchanged()) == [0]
    assert kept(lambda search: search.changed()) == [1, 2, 3, 4]
    assert kept(lambda search: search.changed().changed()) == []
    assert (kept(lambda search: search.up()), kept(lambda search: search.up(10))) == ([1, 2], [2])
    assert (kept(lambda search: search.down()), kept(lambda search: search.down(1))) == ([3, 4], [3])


def test_a_bank_that_is_paged_out():
    zx = Spectrum("128k")
    zx.memory.banks[6][0x100:0x103] = bytes.fromhex("123456")
    search = zx.search().equal(123456)
    assert repr(search) == "1 place\n6:$C100  123456  (3 BCD bytes)"
    zx.memory.banks[6][0x102] = 0xAB
    with pytest.raises(rubberkey.Error, match="12 34 ab"):
        search[0](zx)
    with pytest.raises(rubberkey.Error, match="no bank 6"):
        search[0](Spectrum())


def test_bad_arguments_leave_the_search_as_it_was():
    with pytest.raises(rubberkey.Error, match="unknown kind"):
        Spectrum().search("float")
    search = Spectrum().search("byte")
    for narrow in lambda: search.equal("5"), lambda: search.equal(-1), lambda: search.up(0):
        with pytest.raises(rubberkey.Error):
            narrow()
    assert len(search) == 49152


def test_in_the_monitor(monkeypatch, capsys):
    def obey(*lines):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join(lines).encode())))
        return main(["debug"]), capsys.readouterr()

    status, said = obey("poke $9000 77", "search equal 77", "poke $9000 79", "search up 2", "search list")
    assert status == 0 and said.out.endswith("1 place\n$9000  79  (byte)\n$9000  79  (byte)\n")
    for lines, complaint in (["search up"], "begin with"), (["search new bcd", "search sideways"], "usage"):
        status, said = obey(*lines)
        assert status == 2 and complaint in said.err
