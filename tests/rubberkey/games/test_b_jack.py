import hashlib
import json

import pytest

from rubberkey import Spectrum
from tests.support import shared


def assert_screen(zx, expected):
    found = hashlib.sha256(zx.memory[16384:23296]).hexdigest()
    assert found == expected["sha256"], f"expected {expected['text']}, found\n{zx.screen.text}"


@pytest.mark.parametrize("tape", ["bundled", "original"])
def test_every_recorded_screen(tape):
    for game in map(json.loads, shared("b-jack/games.jsonl").read_text().splitlines()):
        zx = Spectrum()
        zx.load("b-jack" if tape == "bundled" else shared("b-jack/original.tap"), seed=game["seed"])
        zx.run(frames=300)
        assert_screen(zx, game["start"])
        for step in game["steps"]:
            zx.press(step["key"])
            zx.run(frames=50)
            if "after_50" in step:
                assert_screen(zx, step["after_50"])
            zx.run(frames=450)
            assert_screen(zx, step["after_500"])


def test_the_listing_as_published_plays():
    zx = Spectrum()
    zx.load(shared("b-jack/as-published.bas"))
    for prompt, key in ("D-DEAL", "d"), ("S-STICK", "s"):
        zx.wait_for(prompt)
        zx.press(key)
    zx.wait_for("YOU HAVE 2")


def play(seed, script):
    """Each step is a text to wait for, and the keys to press then."""
    zx = Spectrum()
    zx.load("b-jack", seed=seed)
    for text, keys in script:
        zx.wait_for(text)
        for key in keys.split():
            zx.press(key)
            zx.run(frames=30)
    return zx


@pytest.mark.parametrize(
    ("seed", "script", "cash"),
    [
        (0, [("D-DEAL", "x d x t s"), ("I HAVE 11\n\nYOU HAVE 5\n\nI WIN", "")], 30),
        (4, [("D-DEAL", "caps+d s"), ("I HAVE BUST,YOU WIN $50!", "")], 80),
        (15, [("D-DEAL", "d t t t t s"), ("YOU HAVE 21\n\nPONTOON!", "")], 30),
        (16, [("D-DEAL", "d s"), ("D-DEAL", "d s"), ("I HAVE 10\n\nYOU HAVE 10\n\nYOU WIN $50!", "")], 70),
    ],
    ids=["loss", "dealer bust", "pontoon beats 21", "tie"],
)
def test_outcomes(seed, script, cash):
    play(seed, script).wait_for(f"CASH {cash}")


def test_running_out_of_money_starts_afresh():
    twists_to_bust = zip((40, 30, 20, 10, 0), (4, 4, 2, 2, 2), strict=True)
    script = [
        step
        for cash, twists in twists_to_bust
        for step in ((f"CASH {cash}", ""), ("D-DEAL", "d" + " t" * twists), ("I WIN THAT GAME!", ""))
    ]
    play(1, [*script, ("PRESS ENTER TO PLAY AGAIN", "enter")]).wait_for("CASH 40")
