import pickle

import numpy as np
import pytest

import rubberkey
from tests.rubberkey.gym.toy import ACTIONS, SCORE, score, toy

# isort: split
from gymnasium.vector import SyncVectorEnv

from rubberkey.gym import SpectrumEnv, SpectrumVectorEnv

GAME = {
    "actions": ACTIONS,
    "score": score,
    "done": lambda zx: score(zx) >= 12,
    "info": lambda zx: {"score": score(zx)},
    "sticky": 0.25,
    "max_idle_frames": 20,
    "max_episode_steps": 7,
}
SIGHTS = [{"obs_type": kind} for kind in ("rgb", "ram", "cells", "text")]
USUAL = {"obs_type": "grayscale", "size": (84, 84), "stack": 4}


@pytest.fixture(scope="module")
def game():
    return toy()


def assert_same(ours, theirs):
    for one, other in zip(ours, theirs, strict=True):
        assert type(one) is type(other) and getattr(one, "dtype", 0) == getattr(other, "dtype", 0)
        if isinstance(one, dict) and "final_obs" in one:
            np.testing.assert_equal(list(one.pop("final_obs")), list(other.pop("final_obs")))
        np.testing.assert_equal(one, other)


@pytest.mark.parametrize(
    ("sight", "threads", "mode"),
    [
        *((sight, 2, "NextStep") for sight in SIGHTS),
        *((USUAL, threads, "NextStep") for threads in (1, 3, 9)),
        *((USUAL, 2, mode) for mode in ("SameStep", "Disabled")),
    ],
)
def test_it_equals_single_environments_under_gymnasiums_own_vector(game, sight, threads, mode):
    ours = SpectrumVectorEnv(game, 5, threads, autoreset_mode=mode, **GAME, **sight)
    theirs = SyncVectorEnv([lambda: SpectrumEnv(game, **GAME, **sight)] * 5, autoreset_mode=mode)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert_same(ours.reset(seed=7), theirs.reset(seed=7))
    ends = np.zeros(2, int)
    for step, actions in enumerate(np.random.default_rng(1).integers(3, size=(20, 5))):
        assert_same(results := ours.step(actions), theirs.step(actions))
        ends += results[2].sum(), results[3].sum()
        if mode == "Disabled" and (mask := results[2] | results[3]).any():
            assert_same(ours.reset(options={"reset_mask": mask}), theirs.reset(options={"reset_mask": mask}))
        if step == 10:
            ours.close()
            ours = pickle.loads(pickle.dumps(ours))
    assert ends.all()


def test_a_bad_action_moves_no_machine(game):
    envs = SpectrumVectorEnv(game, 3, 2, actions=ACTIONS, score=score, obs_type="cells")
    with pytest.raises(rubberkey.Error, match="must be reset"):
        envs.step([1, 1, 1])
    envs.reset()
    for actions, message in ([1, 1, 3], "environment 2: an action"), ([1, 1], "each of 3"), (1, "each of 3"):
        with pytest.raises(rubberkey.Error, match=message):
            envs.step(actions)
    assert envs.step([1, 0, 1])[1].tolist() == [4, 0, 4]
    assert [score(zx) for zx in envs.machines] == [4, 0, 4]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_reward_that_raises_leaves_the_others_playing(game, threads):
    envs = SpectrumVectorEnv(
        game, 3, threads, actions=ACTIONS, reward=lambda zx: score(zx) / (1 - zx.memory[SCORE + 1]), **USUAL
    )
    envs.reset()
    envs.machines[1].memory[SCORE + 1] = 1
    with pytest.raises(rubberkey.Error, match="environment 1: the reward function raised ZeroDiv") as failure:
        envs.step([1, 1, 1])
    assert isinstance(failure.value.__cause__, ZeroDivisionError)
    assert [part.tolist() for part in failure.value.results[1:4]] == [[4, 0, 4], [0, 0, 0], [0, 1, 0]]
    assert [envs.step([1, 1, 1])[1].tolist() for _ in range(2)] == [[8, 0, 8], [12, 4, 12]]


def test_one_machine_is_recorded_and_all_are_rendered(game, tmp_path):
    envs = SpectrumVectorEnv(game, 2, 2, actions=ACTIONS, render_mode="rgb_array")
    envs.reset(options={"record": [None, tmp_path / "b.rzx"]})
    np.testing.assert_equal(list(envs.step([0, 1])[0]), list(envs.render()))
    envs.close()
    zx = rubberkey.Spectrum.open(tmp_path / "b.rzx")
    zx.replay.finish()
    assert score(zx) == 4


@pytest.mark.parametrize("sight", [USUAL, {"obs_type": "rgb"}])
def test_a_tape_that_is_saved_and_loaded_inside_a_step_changes_no_result(sight):
    zx = rubberkey.Spectrum()
    zx.load(b'10 PRINT "A": SAVE "a" CODE 16384,64: PRINT "B": LOAD "": STOP')
    zx.tape.insert(b'10 PRINT "C": BORDER 2')
    arguments = {"actions": ["", "enter"], "frames": 20, **sight}
    ours = SpectrumVectorEnv(zx, 4, 1, **arguments)
    theirs = SyncVectorEnv([lambda: SpectrumEnv(zx, **arguments)] * 4)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1))
    for step in range(10):
        actions = [int(step == 1 + index) for index in range(4)]
        assert_same(ours.step(actions), theirs.step(actions))
    assert all(len(each.tape.saved) == 2 and "C\n" in each.screen.text for each in ours.machines)


def test_after_ctrl_c_in_mid_step_a_reset_gives_the_usual_results(game):
    interruptions = [KeyboardInterrupt]

    def reward(zx):
        if interruptions:
            raise interruptions.pop()
        return 0

    ours = SpectrumVectorEnv(game, 24, 3, reward=reward, **GAME, **USUAL)
    ours.reset()
    with pytest.raises(KeyboardInterrupt):
        ours.step([1] * 24)
    theirs = SyncVectorEnv([lambda: SpectrumEnv(game, **GAME, **USUAL)] * 24)
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    for actions in np.random.default_rng(2).integers(3, size=(30, 24)):
        assert_same(ours.step(actions), theirs.step(actions))
