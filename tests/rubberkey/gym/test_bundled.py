import re
import runpy

import pytest

from tests.support import PROJECT, module

gymnasium = module("gymnasium")
module("rubberkey.gym")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["BJack", "Blackjack", "TwentyOne"])
def test_gymnasium_accepts_them(name, monkeypatch):
    from gymnasium.utils.env_checker import check_env

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    check_env(gymnasium.make(f"Rubberkey/{name}-v0").unwrapped)


def test_make_collects_frames():
    env = gymnasium.make("Rubberkey/TwentyOne-v0", render_mode="rgb_array_list")
    env.reset(seed=1)
    env.step(0)
    assert [frame.shape for frame in env.render()] == [(240, 320, 3)] * 2


@pytest.mark.parametrize(("given", "limit"), [({}, 50), ({"max_episode_steps": 53}, 53)])
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_given_limit_replaces_the_registered_one(make, given, limit):
    assert gymnasium.spec("Rubberkey/TwentyOne-v0").max_episode_steps == 50
    env = make("Rubberkey/TwentyOne-v0", level=1, obs_type="cells", **given)
    env.reset(seed=1)  # the total comes to 19, where adding 3 is refused for ever
    action = 2 if make is gymnasium.make else [2]
    assert [bool(env.step(action)[3]) for _ in range(limit)] == [False] * (limit - 1) + [True]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_wrappers_options_are_passed_over(make):
    assert make("Rubberkey/TwentyOne-v0").reset(options={"difficulty": 2})[1]["total"] == 0


def hands(name, count):
    """Twists below 16. Gives each hand's last screen, reward and info."""
    env = gymnasium.make(f"Rubberkey/{name}-v0", obs_type="text")
    for seed in range(count):
        (text, info), is_over = env.reset(seed=seed), False
        while not is_over:
            assert "T-TWIST" in text or info["total"] >= 6  # a sixth card wipes B-Jack's table
            total = info["total"]
            text, reward, is_over, _, info = env.step(int(total < 16))
            assert is_over or (reward == 0 and info["total"] != total)
        yield text, reward, info


def test_b_jack_pays_what_its_screen_says():
    results = {
        (reward, "YOU WIN $50" in text, "BUST\n" in text[:70]) for text, reward, _ in hands("BJack", 25)
    }
    assert {result[:2] for result in results} == {(40, True), (-10, False)}


def test_blackjack_pays_by_the_rules():
    rewards = set()
    for text, reward, info in hands("Blackjack", 12):
        dealer, total = (int(re.search(rf"{who} +(\d+)", text)[1]) for who in ("Dealer has", "You have"))
        assert (dealer, total) == (info["dealer"], info["total"])
        assert reward == (-10 if total > 21 or total < dealer <= 21 else 0 if total == dealer else 10)
        rewards.add(reward)
    assert {-10, 10} <= rewards


def test_twenty_one_is_won_by_perfect_play_alone():
    envs = gymnasium.make_vec("Rubberkey/TwentyOne-v0", 2, obs_type="text")
    totals, rewards = envs.reset(seed=0)[1]["total"], []
    for _ in range(6):
        texts, reward, ended, _, info = envs.step([(20 - totals[0]) % 4, 1])
        totals = info["total"]
        rewards.append(reward.tolist())
    assert rewards == [[0, 0]] * 4 + [rewards[4]] + [rewards[5]] and ended[0] and "YOU WIN" in texts[0]
    assert [sum(column) for column in zip(*rewards, strict=True)] == [1, -1]


def test_the_example_learns_the_perfect_strategy(tmp_path, monkeypatch):
    module("matplotlib")
    monkeypatch.chdir(tmp_path)
    learnt = runpy.run_path(str(PROJECT / "examples" / "learn_twenty_one.py"), run_name="__main__")
    best = learnt["values"].argmax(1) + 1
    assert all((total + best[total]) % 4 == 1 for total in range(21) if total % 4 != 1)
    assert (tmp_path / "twenty-one.png").stat().st_size
