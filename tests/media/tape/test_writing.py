import random

import pytest

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.tape import Tape
from tests.media import samples as s


def converted(tape, extension):
    return formats.read(formats.write(tape, extension)[0], f"a{extension}")


def random_tzx(seed):
    rng = random.Random(seed)

    def length():
        return rng.choice([300, 855, 2168, 40000])

    def pause():
        return rng.choice([0, 1, 2, 50])

    def data():
        return rng.randbytes(rng.randint(1, 9))

    makers = [
        lambda: s.standard(data(), pause()),
        lambda: s.turbo(
            data(), (*(length() for _ in range(5)), rng.randint(0, 40)), rng.randint(1, 8), pause()
        ),
        lambda: s.tone(length(), rng.choice([1, 2, 33000])),
        lambda: s.pulse_list(*(length() for _ in range(rng.randint(1, 30)))),
        lambda: s.pure_data(data(), length(), length(), rng.randint(1, 8), pause()),
        lambda: s.direct([length() for _ in range(5)], pause=pause()),
        lambda: s.loop(3, s.tone(length(), 3)),
        lambda: s.level(rng.randrange(2)),
        lambda: s.pause(pause()),
        lambda: s.STOP_48K,
    ]
    return s.tzx(*(rng.choice(makers)() for _ in range(8)), s.tone(500, 1))


@pytest.mark.parametrize("extension", formats.TAPE_WRITERS)
@pytest.mark.parametrize("seed", range(4))
def test_random_blocks_come_back_from_every_format(extension, seed):
    rng = random.Random(seed)
    blocks = [s.block(rng.randrange(256), rng.randbytes(rng.randrange(200))) for _ in range(3)]
    back = converted(Tape.of(blocks), extension)
    assert [block.data for block in back.blocks if block.standard] == blocks
    assert formats.write(Tape.of(blocks), extension)[1] == []


@pytest.mark.parametrize("name", s.PUFFIN_TAPES)
def test_whatever_the_rom_can_read_becomes_a_tap_also_by_way_of_tzx_and_pzx(name):
    tape = formats.read(s.PUFFIN_TAPES[name]())
    for route in tape, converted(tape, ".tzx"), converted(converted(tape, ".pzx"), ".tzx"):
        assert formats.write(route, ".tap")[0] == s.odd("clean.tap")


@pytest.mark.parametrize("name", s.PUFFIN_TAPES)
def test_a_stored_tape_is_the_same_tape(name):
    tape = formats.read(s.PUFFIN_TAPES[name]())
    assert formats.read_tape(tape.stored()) == tape


@pytest.mark.parametrize("seed", range(40))
def test_pzx_keeps_every_edge_and_stop(seed):
    tape = formats.read(random_tzx(seed))
    back = converted(tape, ".pzx")
    assert s.edges(back) == s.edges(tape)
    assert [block.description for block in back.blocks if block.kind == "stop"] == [
        block.description for block in tape.blocks if block.kind == "stop"
    ]


@pytest.mark.parametrize("seed", range(5))
def test_csw_keeps_every_edge_to_the_nearest_sample(seed):
    tape = formats.read(random_tzx(seed))
    (level, times), (level_back, times_back) = s.edges(tape), s.edges(converted(tape, ".csw"))
    assert level_back == level
    assert times_back[: len(times)] == pytest.approx(times, abs=41)


@pytest.mark.parametrize(
    ("block", "extension", "loss"),
    [
        (s.turbo(s.DATA, (2168, 667, 735, 400, 800, 3223)), ".tap", "special timing of block 2"),
        (s.tone(100, 100), ".tap", "cannot read are lost from block 2"),
        (s.standard(s.DATA, pause=5000) * 2, ".tap", "pauses"),
        (s.STOP, ".tap", "(stop)"),
        (s.STOP, ".wav", "stops itself"),
        (s.text(b"Side A"), ".csw", "notes"),
        (s.tone(60, 100), ".csw", "too short"),
        (s.NOTES[6], ".pzx", "(hardware)"),
    ],
)
def test_what_a_format_cannot_hold_is_said(block, extension, loss):
    (said,) = formats.write(formats.read(s.tzx(s.standard(s.HEADER), block)), extension)[1]
    assert loss in said


@pytest.mark.parametrize("extension", [".tap", ".csw", ".wav"])
def test_a_tape_with_nothing_to_write_is_refused(extension):
    with pytest.raises(MediaError, match="holds no"):
        formats.write(formats.read(s.tzx(s.text(b"blank"))), extension)
