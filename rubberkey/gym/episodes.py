"""One machine, played an episode after another. Both kinds of environment are fronts for this."""

from __future__ import annotations

import copy
import warnings
from contextlib import ExitStack
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rubberkey.api.handle import around, engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import waits
from rubberkey.engine.engine import TIMEOUT
from rubberkey.errors import Error, Timeout
from rubberkey.files import opening
from rubberkey.gym.observations import ObservationSpec, Observer
from rubberkey.gym.rules import Rules, finite
from rubberkey.loader.seed import set_seed
from rubberkey.machine.keys import EVERY_KEY
from rubberkey.machine.scaled_picture import ScaledPicture
from rubberkey.machine.work_queue import NativeCall

Info = dict[str, Any]
Outcome = tuple[float, bool, bool, Info]  # the reward, terminated and truncated

_LONGEST_WAIT = 3000  # frames


def own_machine(source: opening.Source | Spectrum) -> Spectrum:
    """A copy without breakpoints or history, or the program with all that it loads by itself."""
    zx = source if isinstance(source, Spectrum) else Spectrum.open(source)
    engine = engine_of(zx)
    if zx is source:
        zx = around(engine.bare_fork(), Spectrum)
    else:
        waits.finish_loading(engine)
    zx.replay.stop()  # a recording would take no notice of the actions
    return zx


class Episodes:
    """A machine, its starting checkpoint, and the state of the episode that is being played."""

    def __init__(self, zx: Spectrum, rules: Rules, spec: ObservationSpec) -> None:
        self.rules, self._spec = rules, spec
        self._start = zx.checkpoint()
        self._take_over(zx)

    def _take_over(self, zx: Spectrum) -> None:
        self.zx, self.engine = zx, engine_of(zx)
        self.engine.machine.translator = self.engine.machine.translator.apart()
        self._observer = Observer(self.engine, self._spec)
        self.steps: int | None = None  # of this episode, once one has begun
        self._keys, self._score = 0, 0.0
        self._recording: ExitStack | None = None

    def another(self) -> Episodes:
        """A copy with a machine of its own. The checkpoint and the functions are shared."""
        twin = copy.copy(self)
        Episodes._take_over(twin, around(self.engine.bare_fork(), Spectrum))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recording": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.engine.machine.translator = self.engine.machine.translator.apart()

    def begin(self, out: NDArray[Any], random: np.random.Generator, record: opening.Target | None) -> Info:
        engine, rules, zx = self.engine, self.rules, self.zx
        self.steps = None
        self.end_recording()
        engine.restore(self._start)
        engine.set_keys(up=EVERY_KEY)
        seed, idle = random.integers((0x10000, rules.max_idle_frames + 1)).tolist()
        set_seed(engine, seed)
        engine.run_frames(idle)
        rules.ask("on_reset", zx, id, None)
        self._wait()
        self._keys, self._score = 0, rules.ask("score", zx, finite, 0.0)
        self._observer.observe(out, is_first=True)
        info = rules.ask("info", zx, dict, {})
        if record is not None:
            recording = ExitStack()
            recording.enter_context(zx.record(record))
            self._recording = recording
        self.steps = 0
        return info

    def step(self, out: NDArray[Any], random: np.random.Generator, keys: int) -> Outcome:
        self._act(random, keys)
        self.engine.run_frames(self.rules.frames)
        self._wait()
        self._observer.observe(out, is_first=False)
        return self._outcome()

    @property
    def can_plan(self) -> bool:
        return self.engine.only_runs and "until" not in self.rules.functions

    def new_scaler(self) -> ScaledPicture | None:
        return self._observer.new_scaler()

    def plan_step(
        self, out: NDArray[Any], random: np.random.Generator, keys: int, scaler: ScaledPicture | None
    ) -> list[NativeCall]:
        """The native calls of a step. Run them, and give the first one's result to `finish_step`."""
        self._act(random, keys)
        machine = self.engine.machine
        frame = machine.ula.frame + self.rules.frames
        return [
            machine.running(frame * machine.frame_length),
            *self._observer.native_calls(out, frame, scaler),
        ]

    def finish_step(self, out: NDArray[Any], result: int) -> Outcome:
        machine = self.engine.machine
        if machine.serve_trap(result) or machine.clock < machine.due:
            self.engine.run_until(machine.due)
            self._observer.observe(out, is_first=False)
        else:
            self._observer.complete(out)
        return self._outcome()

    def _act(self, random: np.random.Generator, keys: int) -> None:
        if self.steps is None:
            raise Error("reset the environment before its first step")
        if not (self.rules.sticky and random.random() < self.rules.sticky):
            self._keys = keys
        self.steps += 1
        self.engine.set_keys(self._keys, EVERY_KEY)

    def _outcome(self) -> Outcome:
        rules, zx = self.rules, self.zx
        before, self._score = self._score, rules.ask("score", zx, finite, 0.0)
        reward = self._score - before + rules.ask("reward", zx, finite, 0.0)
        terminated = rules.ask("done", zx, bool, False)
        truncated = rules.max_episode_steps is not None and (self.steps or 0) >= rules.max_episode_steps
        if terminated or truncated:
            self.end_recording()
        return reward, terminated, truncated, rules.ask("info", zx, dict, {})

    def observe_again(self, out: NDArray[Any]) -> None:
        self._observer.repeat(out)

    def end_recording(self) -> None:
        recording, self._recording = self._recording, None
        if recording:
            recording.close()

    def _wait(self) -> None:
        """Run on to the next decision, if there is an `until` function."""
        if "until" in self.rules.functions:
            self.engine.set_keys(up=EVERY_KEY)
            stop = waits.wait(
                self.engine, lambda: not self.rules.ask("until", self.zx, bool, True), _LONGEST_WAIT
            )
            if stop.reason == TIMEOUT:
                raise Timeout(f"the until function was not true within {_LONGEST_WAIT} frames")


def recording_path(options: Info | None, *others: str) -> Any:
    """The "record" option of a reset, which may also have these `others`.

    Wrappers hand their own options down, so the rest are passed over, with a warning if one looks misspelt.
    """
    known = "record", *others
    for unknown in (options or {}).keys() - known:
        for meant in get_close_matches(str(unknown).lower(), known, 1, 0.7):
            warnings.warn(f"reset has no option {unknown!r}; is it {meant!r}?", stacklevel=3)
    return (options or {}).get("record")
