import re

import pytest

from rubberkey import Spectrum

PROMPT = re.compile(r"Which level|Who starts|Your move|Another game")


def answer(zx, keys):
    """Press each key, and give the prompt that follows the last."""
    for key in keys:
        zx.press(key)
        zx.run(frames=10)
        zx.wait_for(PROMPT)
    return PROMPT.search(zx.screen.text)[0]


def started(keys, seed=0):
    zx = Spectrum()
    zx.load("twenty-one", seed=seed)
    zx.wait_for("Which level")
    answer(zx, keys)
    return zx


def total(zx):
    return int(re.search(r"TOTAL (\d+)", zx.screen.text)[1])


def test_the_perfect_level_moving_first_beats_every_line_of_play():
    def losses(zx, before):
        count = 0
        for add in 1, 2, 3:
            game = zx.fork()
            offer = answer(game, str(add))
            assert f"You add {add}, making {before + add}" in game.screen.text
            assert f"I add {4 - add}, making {before + 4}" in game.screen.text
            assert ("I WIN!" in game.screen.text) == (offer == "Another game") == (total(game) == 21)
            count += 1 if offer == "Another game" else losses(game, before + 4)
        return count

    zx = started("3c")
    assert total(zx) == 1
    assert losses(zx, 1) == 3**5


def test_the_perfect_level_loses_to_perfect_play_and_punishes_a_slip():
    zx = started("3y")
    slip = zx.fork()
    while answer(zx, str((21 - total(zx)) % 4)) == "Your move":
        pass
    assert "YOU WIN!" in zx.screen.text and "You 1  Me 0" in zx.screen.text
    answer(slip, "2")
    assert total(slip) == 5


def replies(level, to):
    """What the computer adds to a total, over several random seeds."""
    zx, found = started(f"{level}y"), set()
    zx.press("caps+space")
    zx.wait_for("BREAK")
    zx.type(f"LET total={to - 1}: GO TO 300\n")
    zx.wait_for("Your move")
    for seed in range(0, 65536, 3300):
        game = zx.fork()
        game.memory[23670:23672] = seed.to_bytes(2, "little")
        answer(game, "1")
        found.add(total(game) - to)
    return found


@pytest.mark.parametrize(
    ("level", "to", "adds"),
    [(1, 18, {1, 2, 3}), (1, 19, {1, 2}), (2, 14, {1, 2, 3}), (2, 18, {3}), (3, 14, {3}), (3, 13, {1, 2, 3})],
)
def test_levels(level, to, adds):
    assert replies(level, to) == adds


def test_a_move_past_21_and_a_wrong_key_are_explained():
    zx = started("1y")
    assert answer(zx, "4") == "Your move" and "You can only add 1, 2 or 3." in zx.screen.text
    zx.press("caps+space")
    zx.wait_for("BREAK")
    zx.type("LET total=19: GO TO 300\n")
    zx.wait_for("Your move")
    assert answer(zx, "3") == "Your move" and "19+3 would go past 21." in zx.screen.text
    assert answer(zx, "2") == "Another game" and "past 21" not in zx.screen.text


def test_the_toss_goes_both_ways():
    assert "Toss: you start" in (zx := started("3t", seed=0)).screen.text and total(zx) == 0
    assert "Toss: I start" in (zx := started("3t", seed=600)).screen.text and total(zx) == 1


@pytest.mark.parametrize(("key", "offer"), [("y", "Who starts"), ("n", "Which level")])
def test_another_game(key, offer):
    assert answer(started("3c11111"), key) == offer
