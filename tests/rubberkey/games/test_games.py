import random
from pathlib import Path

import pytest

from rubberkey import Spectrum, games
from rubberkey.frontends.cli import main
from rubberkey_media.listing import convert

KEYS = [*"abcdefghijklmnoprstuvwxyz0123456789", "enter", "space"]


def test_every_listing_is_in_the_help(capsys):
    assert {path.stem for path in Path(games.__file__).parent.glob("*.bas")} == set(games.GAMES)
    with pytest.raises(SystemExit):
        main(["--help"])
    shown = capsys.readouterr().out
    assert all(f"  {name} " in shown for name in games.GAMES)


@pytest.mark.parametrize("name", games.GAMES)
def test_a_listing_needs_no_guesses(name):
    assert convert.read(games.listing(name)).warnings == ()


@pytest.mark.parametrize(
    ("name", "prompt"), [("b-jack", "D-DEAL"), ("blackjack", "D-DEAL"), ("twenty-one", "1, 2 or 3?")]
)
def test_the_opening_screen_stays_still(name, prompt):
    zx = Spectrum()
    zx.load(name)
    zx.wait_for(prompt)
    zx.run(frames=2)
    opening = zx.screen.text
    for _ in range(30):
        zx.run(frames=1)
        assert zx.screen.text == opening


@pytest.mark.parametrize("model", ["48k", "128k"])
@pytest.mark.parametrize(("name", "useful"), [("blackjack", "dts"), ("twenty-one", "123ycn")])
def test_only_q_stops_a_game_and_it_does_at_any_time(name, useful, model):
    rng, zx = random.Random(21), Spectrum(model=model)
    zx.load(name)
    zx.wait_for("Q-QUIT")
    keys = [shift + key for shift in ("", "caps+", "symbol+") for key in KEYS if shift + key != "caps+space"]
    for number, key in enumerate([*keys, "caps+symbol", "symbol+q"]):
        zx.press(key)
        zx.press(rng.choice(useful))
        zx.run(frames=rng.randrange(60))
        assert zx.basic.report is None
        if number % 4 == 0:
            quitter = zx.fork()
            quitter.press("q")
            quitter.wait_for(lambda zx: zx.basic.report, timeout=500)
            assert quitter.basic.report.code == "0"
