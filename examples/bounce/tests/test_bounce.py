from pathlib import Path

import pytest

BUILT = Path(__file__).parent.parent
FRAME_BUDGET = 3500  # T-states: the ball must be redrawn long before the beam comes to it


@pytest.fixture
def game(spectrum):
    spectrum.load_labels(BUILT / "bounce.sld")
    spectrum.load(BUILT / "bounce.bin", address="start")
    spectrum.registers.pc = "start"
    return spectrum


def test_the_last_cell_is_the_last_attribute(game):
    assert game.call("cell", h=23, l=31).registers.hl == 0x5AFF


@pytest.mark.parametrize(("place", "speed", "turns"), [(5, -1, False), (1, -1, True), (30, 1, True)])
def test_the_ball_turns_only_at_a_wall(game, place, speed, turns):
    result = game.call("bounce", a=place, b=speed, c=31)
    assert (result.registers.a, result.registers.carry) == (place + speed, turns)
    assert result.signed.b == (-speed if turns else speed)


def test_a_catch_scores(game):
    game.run(frames=80)
    assert game.memory.word("score") == 1


@pytest.mark.parametrize(("key", "end"), [("o", 0), ("p", 27)])
def test_the_bat_stops_at_the_wall(game, key, end):
    game.press(key, frames=100)
    assert game.memory["bat_x"] == end


def test_every_frame_is_within_budget(game):
    game.run(frames=2)  # past clearing the screen
    with game.profile() as profile:
        game.press("o", frames=500)
    assert max(profile.busy) <= FRAME_BUDGET
    assert not profile.missed_interrupts
