"""`SpectrumEnv`: one Spectrum as a Gymnasium environment."""

from __future__ import annotations

import pickle
from collections.abc import Iterable
from typing import Any

import cloudpickle
import gymnasium
from gymnasium import spaces
from numpy.typing import NDArray

from rubberkey.api.spectrum import Spectrum
from rubberkey.arguments import whole_number
from rubberkey.errors import Error, UsageError
from rubberkey.files import opening
from rubberkey.gym.episodes import Episodes, Info, own_machine, recording_path
from rubberkey.gym.observations import blank, checked_spec, space_of
from rubberkey.gym.rules import Function, Rules, given_functions, parsed_actions, probability
from rubberkey.terminal import complain

_JOYSTICK = ("", "joy-up", "joy-down", "joy-left", "joy-right", "joy-fire")


class CloudPickled:
    """Pickles by cloudpickle, so that an environment's functions can be lambdas."""

    _UNPICKLED: tuple[str, ...]  # attributes that come back as None

    def __getstate__(self) -> bytes:
        return cloudpickle.dumps(vars(self) | dict.fromkeys(self._UNPICKLED))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


class SpectrumEnv(CloudPickled, gymnasium.Env[Any, Any]):
    """A program, or a machine that is ready to play, as a Gymnasium environment.

    An action holds its keys for `frames`. With `until` it then lets go, and runs until that is true.
    `reward`, `score`, `done`, `until`, `info` and `on_reset` are functions of the machine, `env.zx`.
    """

    metadata = {"render_modes": ["rgb_array", "human"], "render_fps": 50}  # noqa: RUF012

    zx: Spectrum  # the environment's own machine
    _viewer: Any  # the window, for render_mode "human"
    _has_no_display: bool | None = None
    _UNPICKLED = "_viewer", "_has_no_display"

    def __init__(
        self,
        source: opening.Source | Spectrum,
        actions: Iterable[str] = _JOYSTICK,
        reward: Function | None = None,
        done: Function | None = None,
        frames: int = 4,
        obs_type: str = "rgb",
        *,
        score: Function | None = None,
        until: Function | None = None,
        info: Function | None = None,
        on_reset: Function | None = None,
        size: tuple[int, int] | None = None,
        stack: int | None = None,
        border: bool = True,
        sticky: float = 0.0,
        max_idle_frames: int = 0,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        """Make the environment, with a machine of its own.

        Args:
            source: A `Spectrum`, which is copied as it stands, or anything that `Spectrum.open` takes.
            actions: The keys of each action, such as "o+space", with "" for none. The default is none and the
                joystick's five.
            reward: A function of the machine that gives a step's reward.
            done: A function of the machine that is true when the game is over.
            frames: How many frames an action's keys are held for.
            obs_type: "rgb", "grayscale", "ram", "cells" or "text".
            score: A function of the machine that gives a running total, whose change is added to the reward.
            until: A function of the machine. After `frames`, a step lets go and runs until it is true.
            info: A function of the machine that gives the `info` dict.
            on_reset: A function of the machine that is called at each reset, once the seed is set.
            size: The height and width to which a picture is shrunk.
            stack: How many of the latest observations to give, along a new first axis.
            border: Whether a picture has the border.
            sticky: The probability that a step repeats the last action instead.
            max_idle_frames: A reset runs a random number of frames, up to this.
            max_episode_steps: After this many steps an episode is truncated.
            render_mode: "rgb_array", "human" for a window, or None.

        Raises:
            Error: The program cannot be loaded, or an argument is not valid.
        """
        if max_episode_steps is not None:
            max_episode_steps = whole_number("max_episode_steps", max_episode_steps, lowest=1)
        rules = Rules(
            parsed_actions(actions),
            whole_number("frames", frames, lowest=1),
            probability("sticky", sticky),
            max_episode_steps,
            whole_number("max_idle_frames", max_idle_frames),
            given_functions(reward=reward, score=score, done=done, until=until, info=info, on_reset=on_reset),
        )
        spec = checked_spec(obs_type, size, stack, border)
        if render_mode not in (None, "rgb_array", "human"):
            raise UsageError(f"unknown render_mode {render_mode!r}: use rgb_array or human")
        self.render_mode = render_mode

        self.zx = own_machine(source)
        self._episodes, self._viewer = Episodes(self.zx, rules, spec), None
        engine = self._episodes.engine
        self.action_space = spaces.Discrete(len(rules.keys))
        self.observation_space = space_of(spec, engine)
        timing = engine.machine.model.timing
        self.metadata = self.metadata | {"render_fps": timing.clock / timing.frame / rules.frames}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Go back to the start, and begin an episode.

        Args:
            seed: The same seed and actions always give the same episode.
            options: `{"record": path}` records the episode, as `zx.record` does.

        Returns:
            The first observation and the `info` dict.

        Raises:
            Error: The recording cannot be written, or one of your functions has failed.
        """
        path, out = recording_path(options), blank(self.observation_space)
        super().reset(seed=seed)
        self._show()
        info = self._episodes.begin(out, self.np_random, path)
        if self._viewer:
            self._viewer.show()
        return self._observation(out), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Take an action.

        Args:
            action: An index in `actions`.

        Returns:
            The observation, the reward, whether the game is over, whether it was cut short, and the `info`
            dict.

        Raises:
            Error: There is no such action, or one of your functions has failed.
        """
        episodes, out = self._episodes, blank(self.observation_space)
        outcome = episodes.step(out, self.np_random, episodes.rules.keys_of(action))
        return self._observation(out), *outcome

    def render(self) -> Any:
        """Give the picture. For "human", the window shows each frame by itself.

        Returns:
            `zx.screen.pixels` if `render_mode` is "rgb_array", and otherwise None.
        """
        return self.zx.screen.pixels if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        """End any recording, and close any window."""
        if self._viewer:
            self._viewer.close()
            self._viewer = None
        self._episodes.end_recording()

    def _observation(self, out: NDArray[Any]) -> Any:
        return out if self.observation_space.shape else out[0]

    def _show(self) -> None:
        if self.render_mode == "human" and not (self._viewer or self._has_no_display):
            from importlib.metadata import entry_points

            viewer = entry_points(group="rubberkey.viewers")["human"].load()
            try:
                self._viewer = viewer(self._episodes.engine)
            except Error as error:  # Gymnasium's checker resets in every mode, display or no display
                self._has_no_display = True
                complain(f"{error}, so the environment runs unseen")
