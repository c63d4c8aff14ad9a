"""The games' own tests, run once more while their lines are counted."""

from itertools import product
from pathlib import Path

import pytest

from rubberkey import Spectrum, games
from rubberkey.api.coverage import LineCoverage
from tests.rubberkey.games import test_b_jack, test_blackjack, test_games, test_twenty_one

# Those that play the games as they are bundled, and need no outside data.
TESTS = {
    "b-jack": [test_b_jack.test_outcomes, test_b_jack.test_running_out_of_money_starts_afresh],
    "blackjack": [
        test_blackjack.test_hundreds_of_hands_follow_the_rules,
        test_games.test_only_q_stops_a_game_and_it_does_at_any_time,
    ],
    "twenty-one": [
        test_twenty_one.test_the_perfect_level_loses_to_perfect_play_and_punishes_a_slip,
        test_twenty_one.test_a_move_past_21_and_a_wrong_key_are_explained,
        test_twenty_one.test_the_toss_goes_both_ways,
        test_twenty_one.test_another_game,
        test_games.test_only_q_stops_a_game_and_it_does_at_any_time,
    ],
}


def cases(test):
    choices = [
        [
            {names: value} if isinstance(names, str) else dict(zip(names, value, strict=True))
            for value in values
        ]
        for names, values in (mark.args for mark in getattr(test, "pytestmark", []))
    ]
    return [{name: value for part in parts for name, value in part.items()} for parts in product(*choices)]


@pytest.mark.parametrize("name", games.GAMES)
def test_the_tests_reach_every_line(name, monkeypatch):
    coverage, load = LineCoverage(), Spectrum.load

    def watch_and_load(zx, *args, **options):
        coverage.watch(zx)
        load(zx, *args, **options)

    monkeypatch.setattr(Spectrum, "load", watch_and_load)
    for test in TESTS[name]:
        for arguments in cases(test):
            if arguments.get("name", name) == name:
                test(**arguments)
    [(path, counts)] = coverage.counts.items()
    rows = Path(path).read_text(encoding="utf-8").splitlines()
    assert len(counts) > 30
    assert [rows[number - 1] for number, count in counts.items() if not count] == []
