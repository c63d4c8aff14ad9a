"""Three corners of a rectangle in the keyboard's matrix give the fourth."""

import random
from itertools import pairwise

import pytest

from rubberkey.engine.key_scripts import CHORDS
from rubberkey.machine import keys
from rubberkey.player.key_queue import SHIFTS, Editor, KeyQueue
from rubberkey_ula.keyboard import KEY_BITS, with_ghosts
from tests.rig import FOREVER, read_port, rig


def read_as_down(zx):
    return sum((~read_port(zx, 0xFFFE ^ 0x100 << row) & 31) << 8 * row for row in range(8))


@pytest.mark.parametrize(
    ("held", "ghosts"),
    [("a+s+z", "caps"), ("caps+b+v", "space"), ("q+a+s+z+x", "caps+d+w+e"), ("q+p+m", "q")],
)
def test_ghosts_come_and_go_with_their_keys(held, ghosts):
    zx = rig(FOREVER)
    zx.hold(held)
    assert read_as_down(zx) == read_as_down(zx.fork()) == keys.parse(f"{held}+{ghosts}")
    zx.release(held.split("+", 2)[2])
    assert read_as_down(zx) == keys.parse("+".join(held.split("+")[:2]))


def test_a_low_level_spreads_along_any_chain():
    rng = random.Random(1)
    for _ in range(300):
        down = {(rng.randrange(8), rng.randrange(5)) for _ in range(rng.randrange(10))}
        read = set(down)
        for _ in range(4):
            read |= {(row, far) for row, bit in read for other, far in down if (other, bit) in down}
        assert with_ghosts(sum(1 << 8 * r + b for r, b in down)) == sum(1 << 8 * r + b for r, b in read)


def test_a_joystick_makes_none():
    zx, left_down_and_fire = rig(FOREVER), keys.parse("5+6+0")
    zx._engine.set_keys(down=keys.from_joystick(left_down_and_fire))
    assert read_as_down(zx) == left_down_and_fire
    zx.release()
    zx.hold("5+6+0")
    assert read_as_down(zx) == left_down_and_fire | KEY_BITS["1"]


def test_nothing_that_is_typed_makes_any_even_on_the_way_to_the_next():
    chords = [*map(keys.parse, CHORDS.values()), SHIFTS, *(keys.parse(f"caps+{key}") for key in "015678")]
    for first, second in pairwise(random.Random(1).choices(chords, k=1000)):
        queue = KeyQueue()
        queue.want(first), queue.want(second)
        played = {queue.next_frame(Editor()) for _ in range(12)}
        assert {first, second} <= played
        assert all(with_ghosts(bits) == bits for bits in played)
