import pytest

from rubberkey import assert_screen

KEYS = {"U": "q", "D": "a", "L": "o", "R": "p"}
SOLUTION = "RRRLLDRURD"


def move(zx, directions):
    for direction in directions:
        zx.press(KEYS[direction])
        zx.run(frames=20)  # BASIC takes its time


def player(zx):
    return zx.basic.variables["x"], zx.basic.variables["y"]


def test_title(title):
    assert_screen(title, "title")


def test_room(game):
    assert_screen(game, "room")


@pytest.mark.spectrum(model="128k")
def test_room_is_the_same_on_a_128k(game):
    assert game.model == "128k"
    assert_screen(game, "room")


def test_each_direction(game):
    """A fork tries one move and leaves the original as it was."""
    for direction, place in {"U": (2, 2), "L": (2, 2), "D": (2, 3), "R": (3, 2)}.items():
        trial = game.fork()
        move(trial, direction)
        assert player(trial) == place


def test_a_crate_stops_at_the_wall(game):
    move(game, "RRRR")
    game.hold("p")
    game.wait_for(lambda zx: zx.sound.any(), timeout=25)
    assert player(game) == (6, 2)
    assert "Moves 4  Left 2" in game.screen.text


def test_restart(game):
    move(game, "RRR")
    assert "Moves 3  Left 1" in game.screen.text
    game.press("r")
    game.wait_for("Moves 0")
    game.run(frames=5)
    assert_screen(game, "room")


def test_solution(game):
    move(game, SOLUTION)
    game.wait_for(f"Done in {len(SOLUTION)} moves")
    game.run(frames=2)
    assert_screen(game, "solved")
