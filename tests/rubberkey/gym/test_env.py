import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import rubberkey
from rubberkey import Spectrum
from tests.rubberkey.gym.toy import ACTIONS, SCORE, score, toy

# isort: split
from gymnasium.utils.env_checker import check_env

from rubberkey.gym import SpectrumEnv


@pytest.fixture(scope="module")
def game():
    return toy()


@pytest.mark.filterwarnings("ignore:.*not having a spec", "error")
@pytest.mark.parametrize("obs_type", ["rgb", "grayscale", "ram", "cells", "text"])
def test_gymnasium_accepts_it(game, obs_type):
    options = {"sticky": 0.25, "max_idle_frames": 5, "render_mode": "rgb_array"}
    with pytest.warns(UserWarning, match="not having a spec") as caught:
        check_env(SpectrumEnv(game, ACTIONS, score=score, obs_type=obs_type, **options))
    assert len(caught) == 1


def test_an_episode(game):
    options = {"score": score, "info": lambda zx: {"frames": zx.frames - game.frames}, "max_episode_steps": 4}
    env = SpectrumEnv(game, ACTIONS, lambda zx: -0.5, lambda zx: score(zx) >= 9, 3, "cells", **options)
    for _ in range(2):
        assert env.reset()[1] == {"frames": 0}
        steps = [env.step(action) for action in (1, 0, np.int64(1), 2)]
        assert [step[0][0, 0] for step in steps] == [3, 3, 6, 6]
        assert [step[1:4] for step in steps[:2]] == [(2.5, False, False), (-0.5, False, False)]
        assert steps[3][2:] == (False, True, {"frames": 12})
    env.reset()
    assert [env.step(1)[2] for _ in range(3)] == [False, False, True]
    assert score(game) == 0


@pytest.mark.parametrize("model", ["48k", "128k"])
def test_observations_are_the_machines_own(model):
    source = toy(model)
    envs = {kind: SpectrumEnv(source, ACTIONS, obs_type=kind) for kind in ("rgb", "grayscale", "ram", "text")}
    for env in envs.values():
        env.reset(seed=1)
    for _ in range(9):  # through both phases of FLASH
        seen = {kind: env.step(1)[0] for kind, env in envs.items()}
        zx = envs["ram"].zx
        assert np.array_equal(seen["rgb"], zx.screen.pixels)
        assert np.array_equal(seen["grayscale"], Image.fromarray(zx.screen.pixels).convert("L"))
        assert seen["ram"][:49152].tobytes() == b"".join(bytes(zx.memory.banks[n]) for n in (5, 2, 0))
        assert len(seen["ram"]) == len(zx.memory.banks) * 16384
        assert seen["text"] == zx.screen.text


def test_grey_follows_a_ulaplus_palette():
    zx = Spectrum(ulaplus=True)
    zx.load(b"10 FOR n=0 TO 64: OUT 48955,n: OUT 65339,n*3+1: NEXT n: LIST")
    zx.wait_for("0 OK")
    zx.run(frames=2)
    grey = SpectrumEnv(zx, obs_type="grayscale").reset()[0]
    assert np.array_equal(grey, Image.fromarray(zx.screen.pixels).convert("L")) and 215 not in grey


@pytest.mark.parametrize("obs_type", ["rgb", "grayscale"])
@pytest.mark.parametrize(
    ("size", "border"),
    [
        ((84, 84), True),
        ((84, 84), False),
        ((1, 255), False),
        ((239, 7), True),
        ((240, 120), True),
        ((5, 96), False),
        ((3, 16), True),
    ],
)
def test_a_small_pixel_is_the_mean_of_its_area(game, obs_type, size, border):
    env = SpectrumEnv(game, ACTIONS, obs_type=obs_type, size=size, border=border)
    env.reset()
    small = env.step(1)[0]
    full = env.zx.screen.pixels if border else env.zx.screen.pixels[24:216, 32:288]
    full = np.asarray(Image.fromarray(full).convert("L" if obs_type == "grayscale" else "RGB"), np.int64)
    area = full.shape[0] * full.shape[1]
    for axis, count in enumerate(size):
        fine = np.moveaxis(full.repeat(count, axis), axis, 0)
        full = np.moveaxis(fine.reshape(count, -1, *fine.shape[1:]).sum(1), 0, axis)
    assert np.array_equal(small, (full + area // 2) // area)


def test_a_stack_has_the_newest_last_and_is_the_users_to_keep(game):
    env = SpectrumEnv(game, ACTIONS, frames=1, obs_type="cells", stack=3)
    first = env.reset()[0]
    assert first[:, 0, 0].tolist() == [game.memory[0x5800]] * 3
    first[:] = 99
    assert env.step(1)[0][:, 0, 0].tolist() == [game.memory[0x5800]] * 2 + [1]
    env.step(1)
    assert env.step(1)[0][:, 0, 0].tolist() == [1, 2, 3]


def test_sticky_actions_repeat_the_last_one(game):
    def taken(sticky, seed):
        env = SpectrumEnv(game, ACTIONS, score=score, frames=1, obs_type="cells", sticky=sticky)
        env.reset(seed=seed)
        return [env.step(step % 2)[1] for step in range(400)]

    assert taken(0, 1) == [0, 1] * 200 and taken(1, 1) == [0] * 400
    steps = taken(0.25, 1)
    repeats = (np.diff(steps) == 0).sum()
    assert 120 < repeats < 200  # 2p / (1 + p) of them, since a repeat makes the next step alike too
    assert steps == taken(0.25, 1) != taken(0.25, 2)


def test_a_seed_reaches_rnd_but_never_a_games_own_memory(game):
    env = SpectrumEnv(b"10 PRINT RND", obs_type="text", frames=20)
    numbers = [(env.reset(seed=seed), env.step(0))[1][0] for seed in (1, 2, 1)]
    assert numbers[0] == numbers[2] != numbers[1]

    own = game.fork()
    own.memory[0x5C40:0x5CC0] = b"\x11" * 128
    assert set(SpectrumEnv(own, obs_type="ram").reset()[0][0x1C76:0x1C78]) == {0x11}


def test_idle_frames_vary_the_start(game):
    env = SpectrumEnv(game, obs_type="cells", max_idle_frames=3, info=lambda zx: {"at": zx.frames})
    assert {env.reset(seed=seed)[1]["at"] - game.frames for seed in range(30)} == {0, 1, 2, 3}


def test_a_tape_has_loaded_before_the_first_episode(tmp_path):
    zx = Spectrum()
    zx.load(
        b'10 SAVE "a" LINE 30: POKE 40000,77: SAVE "b" CODE 40000,1\n20 STOP\n'
        b'30 PAUSE 99: LOAD "" CODE: PAUSE 0'
    )
    for _ in range(2):
        zx.wait_for("Start tape")
        zx.press("enter")
        zx.run(frames=100)
    zx.save(tmp_path / "two.tap")
    assert SpectrumEnv(tmp_path / "two.tap", obs_type="ram").reset()[0][40000 - 16384] == 77


def test_a_pickle_goes_on_in_mid_episode(game):
    env = SpectrumEnv(
        game, ACTIONS, lambda zx: score(zx), obs_type="grayscale", size=(84, 84), stack=4, sticky=0.5
    )
    env.reset(seed=3)
    env.step(1)
    twin = pickle.loads(pickle.dumps(env))
    for action in 1, 0, 1, 1, 2:
        np.testing.assert_equal(twin.step(action), env.step(action))
    np.testing.assert_equal(twin.reset(), env.reset())


def test_an_episode_is_recorded_as_rzx(game, tmp_path):
    env = SpectrumEnv(game, ACTIONS, obs_type="ram", max_episode_steps=5)
    env.reset(options={"record": tmp_path / "a.rzx"})
    for action in 1, 0, 1, 2, 1:
        env.step(action)
    zx = Spectrum.open(tmp_path / "a.rzx")
    assert score(zx) == 0
    zx.replay.finish()
    assert score(zx) == 12 and zx.screen.text == env.zx.screen.text

    env = SpectrumEnv(tmp_path / "a.rzx", ACTIONS, score=score)
    env.reset()
    assert [env.step(action)[1] for action in (0, 1)] == [0, 4]


def test_the_window_shows_each_frame_in_real_time_until_it_is_closed(game, monkeypatch, capsys):
    import pygame

    from rubberkey.frontends.window import viewer

    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = SpectrumEnv(game, ACTIONS, render_mode="human")
    env.reset()
    env.reset()
    assert capsys.readouterr().err.count("no display") == 1
    env = SpectrumEnv(game, ACTIONS, render_mode="human")
    slept = []
    monkeypatch.setattr(viewer, "is_visible", lambda: True)
    monkeypatch.setattr(viewer, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    env.reset()
    pixels = env.step(1)[0]
    assert slept == pytest.approx([69888 / 3_500_000] * 4)
    shown = pygame.surfarray.array3d(env._viewer._display.surface).swapaxes(0, 1)
    assert np.array_equal(shown[:: len(shown) // 240, :: len(shown) // 240], pixels)
    pygame.event.post(pygame.Event(pygame.QUIT))
    env.step(1)
    assert len(slept) == 4
    env.close()
    pygame.display.quit()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("actions", value) for value in ("op", [], ["left"], [3], 3)),
        *(("size", value) for value in (84, (0, 84), (241, 84), (84, 321))),
        ("reward", 3),
        ("frames", 0),
        ("obs_type", "grey"),
        ("stack", 0),
        ("sticky", 1.5),
        ("max_episode_steps", 0),
        ("render_mode", "ansi"),
    ],
)
def test_bad_arguments(game, name, value):
    with pytest.raises(rubberkey.Error):
        SpectrumEnv(game, **{name: value})


def test_bad_steps(game):
    env = SpectrumEnv(
        game, ACTIONS, lambda zx: [1, None, float("nan")][zx.memory[SCORE + 1]], obs_type="cells"
    )
    with pytest.raises(rubberkey.Error, match="reset the environment"):
        env.step(0)
    with pytest.warns(UserWarning, match="no option 'recrod'; is it 'record'"):
        env.reset(options={"recrod": "a.rzx"})
    env.reset()
    for action in 3, -1, 1.0, "p", [1]:
        with pytest.raises(rubberkey.Error, match="from 0 to 2"):
            env.step(action)
    assert env.zx.frames == game.frames
    for index, message in enumerate(["gave None", "gave nan", "raised IndexError"], 1):
        env.zx.memory[SCORE + 1] = index
        with pytest.raises(rubberkey.Error, match=f"the reward function {message}"):
            env.step(0)
    env.reset()
    assert env.step(0)[1] == 1


def test_a_decision_that_never_comes(game):
    with pytest.raises(rubberkey.Error, match="until function was not true"):
        SpectrumEnv(game, until=lambda zx: False).reset()
