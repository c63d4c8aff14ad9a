import pickle
import random

import pytest

from rubberkey_media import formats
from rubberkey_media.errors import MediaError
from rubberkey_media.tape.signal import STOP, STOP_48K
from tests.media import samples as s
from tests.support import shared


def read(*blocks):
    return formats.read(s.tzx(*blocks))


def test_a_standard_block_starts_low_and_its_pause_closes_the_last_pulse():
    tape = read(s.standard(s.DATA, pause=20))
    pulses = [(index % 2, length) for index, length in enumerate(s.rom_pulses(s.DATA))]
    assert s.heard(tape) == [*pulses, (1, 3500), (0, 19 * 3500)]
    assert tape.blocks[0].tstates == sum(s.rom_pulses(s.DATA)) + 20 * 3500


def test_the_last_pulse_of_a_tape_gets_a_closing_edge():
    assert s.heard(read(s.tone(100, 2), s.text(b"end"))) == [(0, 100), (1, 100), (0, 3500)]


def test_a_pause_after_a_high_pulse_is_all_low_and_leaves_the_level_low():
    tape = read(s.tone(100, 2), s.pause(2), s.tone(50, 1))
    assert s.heard(tape) == [(0, 100), (1, 100), (0, 7000), (0, 50), (1, 3500)]
    assert tape.signal.starts.tolist() == [0, 2, 3, 5]


def test_only_the_top_bits_of_the_last_byte_play():
    assert s.lengths(read(s.pure_data(b"\xa0", 10, 20, bits=3, pause=0)))[:-1] == [20, 20, 10, 10, 20, 20]


def test_a_pulse_of_no_length_only_turns_the_level_over():
    assert s.heard(read(s.pulse_list(10, 0, 20, 30)))[:-1] == [(0, 10), (0, 20), (1, 30)]


def test_a_direct_recording_leaves_the_level_where_it_was():
    tape = read(s.level(1), s.direct([20, 30], period=10, pause=0), s.tone(7, 1))
    assert s.heard(tape)[:-1] == [(0, 20), (1, 30), (1, 7)]


def test_a_pulse_too_long_for_a_word_is_split_without_an_edge():
    tape = read(s.csw_block([700, 400 * s.CLOCK, 700, 200 * s.CLOCK], packed=True, rate=5000, pause=0))
    ends = [700, 700 + 400 * s.CLOCK, 1400 + 400 * s.CLOCK, 1400 + 600 * s.CLOCK]
    assert s.edges(tape) == (0, ends)


def test_stops_are_words_of_no_length_after_the_closing_edge():
    words = read(s.tone(100, 1), s.STOP, s.STOP_48K).signal.pulses.tolist()
    assert [word & 0x7FFFFFFF for word in words] == [100, 3500, STOP, STOP_48K]


@pytest.mark.parametrize("seed", range(20))
def test_generalised_symbols_find_their_level_as_their_flag_says(seed):
    rng = random.Random(seed)
    alphabet = [(rng.randrange(4), *[rng.choice([0, 10, 20, 30]) for _ in range(3)]) for _ in range(5)]
    stream = [rng.randrange(5) for _ in range(24)]
    packed = int("".join(f"{symbol:03b}" for symbol in stream), 2).to_bytes(9)
    expected = [(0, 99)]
    for flag, *lengths in (alphabet[symbol] for symbol in stream):
        level = [1 - expected[-1][0], expected[-1][0], 0, 1][flag]
        for length in lengths[: [*lengths, 0].index(0)]:
            expected.append((level, length))
            level ^= 1
    assert s.heard(read(s.tone(99, 1), s.generalised([], [], alphabet, 24, packed)))[:-1] == expected


def test_an_alphabet_of_size_0_has_256_symbols():
    alphabet = [(0, 1000 + symbol) for symbol in range(256)]
    assert s.lengths(read(s.generalised([], [], alphabet, 2, b"\xff\x07")))[:-1] == [1255, 1007]


@pytest.mark.parametrize(
    ("timing", "bits", "standard"),
    [
        ((2168, 667, 735, 855, 1710, 3223), 8, True),
        ((2000, 600, 600, 700, 1500, 3000), 8, True),
        ((2168, 667, 735, 855, 1710, 3223), 6, False),
        ((2168, 667, 735, 855, 1710, 1500), 8, False),
        ((2168, 667, 735, 565, 1130, 3223), 8, False),
    ],
)
def test_a_turbo_block_is_standard_only_if_the_rom_can_read_it(timing, bits, standard):
    assert read(s.turbo(s.DATA, timing, bits)).blocks[0].standard is standard


def test_notes_are_silent_and_say_what_they_hold():
    tape = read(*s.NOTES)
    assert all(block.silent for block in tape.blocks)
    assert [block.description for block in tape.blocks][:7] == [
        "Level 1",
        "End of the group",
        "Go on (block 4)",
        "Side A",
        "Wait here",
        "Title: Puffin; Comment: £5",
        "Hardware: does not run on a 48K, runs on a 128K",
    ]
    assert (len(tape.blocks), tape.warnings) == (len(s.NOTES), ())


def test_names_and_notes_cannot_put_control_codes_on_a_terminal():
    tape = read(s.standard(s.header(3, b"\x1b[2J\x9b\x07`\x7f", 1, 2, 3)), s.text(b"\x1b]0;x\x07\xc2\x9b"))
    assert [block.description for block in tape.blocks] == ["Bytes: ?[2J??£© CODE 2,1", "?]0;x??"]


@pytest.mark.parametrize(
    ("blocks", "order"),
    [
        ([s.jump(2), s.tone(1, 1), s.tone(2, 1)], (0, 2)),
        ([s.loop(3, s.tone(1, 1))], (0, 1, 2, 1, 2, 1, 2)),
        ([s.loop(2, s.jump(1))], (0, 1, 2, 1, 2)),
        ([s.call(2, 2), s.jump(3), s.jump(1), s.RETURN], (0, 2, 3, 2, 3, 1)),
        ([s.call(), s.RETURN, b"\x25"], (0, 1, 2)),
    ],
)
def test_jumps_loops_and_calls_give_the_order(blocks, order):
    tape = read(*blocks)
    assert (tape.order, tape.warnings) == (order, ())


@pytest.mark.parametrize(
    ("blocks", "warning"),
    [
        ([s.tone(1, 1), s.jump(-5)], "block 2 leads to a block that is not there"),
        ([s.tone(1, 1), s.STOP, s.jump(-2)], "block 3 repeats for ever"),
        ([s.tone(1, 1), s.tone(1, 1)[:-1]], "block 2 is cut short"),
        ([s.turbo(s.DATA)[:-3]], "block 1 is cut short: it has 13 of its 16 bytes"),
        ([s.standard(s.DATA), bytes(70)], "ignored 70 stray bytes"),
    ],
)
def test_damage_is_a_warning(blocks, warning):
    (given,) = read(*blocks).warnings
    assert warning in given


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ([], "no blocks"),
        ([s.jump(0)], "block 1 would repeat for ever"),
        ([s.tone(1, 1), s.jump(-1)], "block 2 would repeat for ever"),
        ([s.call(0)], "call inside a call"),
        ([s.loop(65535, *[s.text(b"")] * 9)], "more than 500,000 blocks"),
        ([s.loop(65535, s.tone(1, 65535))], "more than 100,000,000 pulses"),
        ([s.loop(65535, s.pause(65535))], "more than 100 hours"),
        ([b"\x22"] * 100_001, "more than 100,000 blocks"),
        ([s.generalised([], [], [(0, 1)], 1 << 31, b"")], "symbols"),
        ([s.generalised([(0, 1)], [(1, 1)], [], 0, b"")], "symbol that it does not define"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_tape_past_the_limits_is_refused(blocks, cause):
    with pytest.raises(MediaError, match=cause):
        read(*blocks)


def test_a_pickle_leaves_the_pulses_behind():
    tape = read(s.standard(s.DATA))
    size = len(pickle.dumps(tape))
    heard = s.heard(tape)
    assert len(pickle.dumps(tape)) < size + 100
    assert s.heard(pickle.loads(pickle.dumps(tape))) == heard


@pytest.mark.parametrize(
    ("name", "lengths", "first_level"),
    [
        ("jump.tzx", [303] * 678 + [3500], 0),
        ("loop.tzx", [], 0),
        ("loop2.tzx", [837] * 370 + [3500], 0),
        # Its level block holds 1. libspectrum counts that as low and then makes an edge.
        ("no-pilot-gdb.tzx", [771, 1542] * 16 + [3500], 1),
        ("raw-data-block.tzx", [40, 40, 40, 40, 10, 10, 20, 3500], 1),
        ("trailing-pause-block.tzx", [2168] * 3223 + [667, 735] + [1710] * 16 + [3500, 3_496_500], 0),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_libspectrums_samples(name, lengths, first_level):
    tape = formats.read(shared(f"formats-public/{name}").read_bytes())
    assert s.heard(tape) == [((first_level + index) % 2, length) for index, length in enumerate(lengths)]
