"""`SpectrumVectorEnv`: many Spectrums as one Gymnasium vector environment."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rubberkey.api.spectrum import Spectrum
from rubberkey.arguments import whole_number
from rubberkey.errors import Error, UsageError
from rubberkey.files import opening
from rubberkey.gym.env import CloudPickled, SpectrumEnv
from rubberkey.gym.episodes import Info, Outcome, recording_path
from rubberkey.gym.observations import blank
from rubberkey.gym.pipeline import Pipeline
from rubberkey.machine.scaled_picture import ScaledPicture
from rubberkey.machine.work_queue import NativeCall
from rubberkey.terminal import uninterrupted

_MOST_ENVS = 1 << 16
_SHARE_EVERY = 0.05  # seconds


class SpectrumVectorEnv(CloudPickled, VectorEnv[Any, Any, Any]):
    """Many copies of a `SpectrumEnv`, whose arguments it takes, stepped on threads.

    If some fail, the others still take their step. The `Error` names the first and has the step's five
    values as `results`, where those that failed are truncated.
    """

    metadata = {"render_modes": ["rgb_array"], "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    machines: tuple[Spectrum, ...]  # each environment's own
    _UNPICKLED = "_pool", "_pipeline"

    def __init__(
        self,
        source: opening.Source | Spectrum,
        num_envs: int = 8,
        num_threads: int | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **arguments: Any,
    ) -> None:
        """Make the environments, each with a machine of its own.

        Args:
            source: A `Spectrum`, which is copied as it stands, or anything that `Spectrum.open` takes.
            num_envs: How many copies.
            num_threads: How many threads step them. The default is the number of CPUs.
            autoreset_mode: When a finished episode is reset, as Gymnasium defines it.
            **arguments: The other arguments of `SpectrumEnv`.

        Raises:
            Error: The program cannot be loaded, an argument is not valid, or `render_mode` is "human".
        """
        self.num_envs = whole_number("num_envs", num_envs, _MOST_ENVS, lowest=1)
        threads = (os.cpu_count() or 1) if num_threads is None else num_threads
        self.num_threads = min(whole_number("num_threads", threads, lowest=1), self.num_envs)
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError as error:
            raise UsageError(str(error)) from None
        if arguments.get("render_mode") == "human":
            raise UsageError("only a SpectrumEnv has a window: use render_mode='rgb_array'")

        pattern = SpectrumEnv(source, **arguments)
        self._all = [pattern._episodes.another() for _ in range(self.num_envs)]  # noqa: SLF001
        self.machines = tuple(episodes.zx for episodes in self._all)
        self.render_mode = pattern.render_mode
        self.metadata = pattern.metadata | self.metadata | {"autoreset_mode": self._mode}
        self.single_action_space = pattern.action_space
        self.single_observation_space = pattern.observation_space
        self.action_space = batch_space(pattern.action_space, self.num_envs)
        self.observation_space = batch_space(pattern.observation_space, self.num_envs)
        self._randoms = [seeding.np_random()[0] for _ in self._all]
        self._has_ended = [False] * self.num_envs
        self._pool: ThreadPoolExecutor | None = None
        self._pipeline: Pipeline | None = None
        self._unshared_seconds = 0.0

    @uninterrupted()
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Any, Info]:
        """Begin episodes.

        Args:
            seed: A seed for each environment, or one number that stands for seed, seed + 1 and so on.
            options: "reset_mask" lists which environments to reset, and "record" lists a path or None for
                each.

        Returns:
            The observations and the `info` dict, batched as Gymnasium does.

        Raises:
            Error: A list has the wrong length, or an environment has failed.
        """
        paths = recording_path(options, "reset_mask")
        paths = [None] * self.num_envs if paths is None else self._one_each("record", paths)
        chosen = self._one_each("reset_mask", (options or {}).get("reset_mask", [True] * self.num_envs))
        if seed is None or isinstance(seed, Iterable):
            seeds = [None] * self.num_envs if seed is None else self._one_each("seed", seed)
        else:
            super().reset(seed=(seed := whole_number("the seed", seed)))
            seeds = [*range(seed, seed + self.num_envs)]
        self._randoms = [
            seeding.np_random(whole_number("the seed", each))[0] if is_chosen and each is not None else random
            for each, is_chosen, random in zip(seeds, chosen, self._randoms, strict=True)
        ]
        out = blank(self.single_observation_space, self.num_envs)

        def reset_one(index: int) -> Outcome:
            if chosen[index]:
                info = self._all[index].begin(out[index], self._randoms[index], paths[index])
                return 0.0, False, False, info
            self._all[index].observe_again(out[index])
            return 0.0, self._has_ended[index], False, {}

        observations, *_, infos = self._for_all(reset_one, out, self.num_threads)
        return observations, infos

    @uninterrupted()
    def step(
        self, actions: Any
    ) -> tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        """Take an action in each environment. Ctrl-C waits for the step's end.

        Args:
            actions: An action's number for each environment.

        Returns:
            The five values of `SpectrumEnv.step`, each with an entry for every environment.

        Raises:
            Error: An action is bad or a reset is needed, and no machine has moved; or an environment has
                failed, and the others have taken their step.
        """
        keys = [self._keys_of(*pair) for pair in enumerate(self._one_each("actions", actions))]
        out = blank(self.single_observation_space, self.num_envs)

        pipeline = self._pipeline or Pipeline(self.num_threads - 1, self._all[0].new_scaler)
        self._pipeline, is_planned = pipeline, all(episodes.can_plan for episodes in self._all)

        def plan(index: int, scaler: ScaledPicture | None) -> list[NativeCall]:
            if self._has_ended[index]:
                return []
            return self._all[index].plan_step(out[index], self._randoms[index], keys[index], scaler)

        def step_one(index: int) -> Outcome:
            episodes, random, own = self._all[index], self._randoms[index], out[index]
            result = pipeline.collect(index) if is_planned else 0
            if self._has_ended[index]:
                return 0.0, False, False, episodes.begin(own, random, None)
            if is_planned:
                reward, terminated, truncated, info = episodes.finish_step(own, result)
            else:
                reward, terminated, truncated, info = episodes.step(own, random, keys[index])
            if (terminated or truncated) and self._mode is AutoresetMode.SAME_STEP:
                final = {"final_obs": own[0] if own.dtype == object else own.copy(), "final_info": info}
                info = final | episodes.begin(own, random, None)
            return reward, terminated, truncated, info

        if not is_planned:
            return self._for_all(step_one, out, self.num_threads)
        try:
            pipeline.begin(self.num_envs, plan, self._threads)
            return self._for_all(step_one, out, 1)
        finally:
            pipeline.end()

    def render(self) -> tuple[Any, ...] | None:
        """Give each machine's picture.

        Returns:
            A tuple of pictures if `render_mode` is "rgb_array", and otherwise None.
        """
        return tuple(zx.screen.pixels for zx in self.machines) if self.render_mode else None

    @uninterrupted()
    def close_extras(self, **_: Any) -> None:
        """End the threads and any recordings. Gymnasium's `close` calls this."""
        if self._pool:
            self._pool.shutdown()
            self._pool = None
        for episodes in self._all:
            episodes.end_recording()

    def _one_each(self, what: str, values: Any) -> list[Any]:
        listed = values.tolist() if isinstance(values, np.ndarray) else values
        is_list = isinstance(listed, Iterable) and not isinstance(listed, str | bytes)
        if not is_list or len(listed := list(listed)) != self.num_envs:
            raise UsageError(
                f"{what} needs an entry for each of {self.num_envs} environments, not {values!r:.80}"
            )
        return listed

    def _keys_of(self, index: int, action: Any) -> int:
        episodes, has_ended = self._all[index], self._has_ended[index]
        if self._mode is AutoresetMode.DISABLED if has_ended else episodes.steps is None:
            raise Error(f"environment {index} must be reset before it takes a step")
        try:
            return episodes.rules.keys_of(action)
        except UsageError as error:
            raise UsageError(f"environment {index}: {error}") from None

    def _for_all(self, work: Callable[[int], Outcome], out: NDArray[Any], threads: int) -> Any:
        outcomes: list[Outcome] = [(0.0, False, True, {})] * self.num_envs
        failures: dict[int, Exception] = {}
        waiting = [*reversed(range(self.num_envs))]
        waits_for_reset = self._mode is not AutoresetMode.SAME_STEP

        def take_work() -> None:
            while True:
                try:
                    index = waiting.pop()
                except IndexError:
                    return
                try:
                    outcomes[index] = _, terminated, truncated, _ = work(index)
                    self._has_ended[index] = waits_for_reset and (terminated or truncated)
                except Exception as error:
                    failures[index], self._has_ended[index] = error, True
                    self._all[index].observe_again(out[index])

        started = perf_counter()
        self._share(take_work, waiting.clear, threads)
        self._share_translation(perf_counter() - started)
        rewards, terminated, truncated, each_info = zip(*outcomes, strict=True)
        infos: Info = {}
        for index, info in enumerate(each_info):
            if info:
                infos = self._add_info(infos, info, index)
        observations = tuple(out[:, 0]) if out.dtype == object else out
        results = observations, np.array(rewards), np.array(terminated), np.array(truncated), infos
        if failures:
            index = min(failures)
            others = f" (and {len(failures) - 1} more failed)" if len(failures) > 1 else ""
            failure = Error(f"environment {index}: {failures[index]}{others}")
            vars(failure)["results"] = results
            raise failure from failures[index].__cause__ or failures[index]
        return results

    def _share_translation(self, seconds: float) -> None:
        """Let one compiler serve all. A function may have loaded something else into any machine."""
        self._unshared_seconds += seconds
        if self._unshared_seconds > _SHARE_EVERY:
            first, *others = (episodes.engine.machine for episodes in self._all)
            alike = [other.translator for other in others if other.board == first.board]
            first.translator.lead(alike, self._unshared_seconds)
            self._unshared_seconds = 0.0

    @property
    def _threads(self) -> ThreadPoolExecutor:
        self._pool = self._pool or ThreadPoolExecutor(max(self.num_threads - 1, 1), "rubberkey-gym")
        return self._pool

    def _share(self, take_work: Callable[[], None], drop_the_rest: Callable[[], None], threads: int) -> None:
        """Work on so many threads, with this one. Machines run and draw without the GIL."""
        helpers = []
        try:
            helpers = [self._threads.submit(take_work) for _ in range(threads - 1)]
            take_work()
        finally:
            drop_the_rest()  # after Ctrl-C
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
