"""Gymnasium environments beside ale-py's Space Invaders: four frames a step, and sticky actions."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from bench import peers, workloads
from bench.measure import Timer, alternate, row, seconds, speed_row
from bench.memory import megabytes
from rubberkey.gym import SpectrumEnv, SpectrumVectorEnv

ROUNDS, STEPS, ENVS, MORE_ENVS = 21, 320, 16, 200
LONGER = 10  # times, so that the system has time to give each thread a core
GAME = {"score": lambda zx: zx.memory[0x9000], "done": lambda zx: zx.memory[0xA000], "sticky": 0.25}
USUAL = {"obs_type": "grayscale", "size": (84, 84), "stack": 4}


def stepping(env: Any, actions: np.ndarray) -> Timer:
    def work() -> None:
        for action in actions:
            env.step(action)

    env.reset(seed=0)
    work()
    return lambda: seconds(work)


def further_megabytes() -> float:
    zx = workloads.machine("48k", "game.asm")

    def play(count: int) -> SpectrumVectorEnv:
        envs = SpectrumVectorEnv(zx, count, **GAME, **USUAL)
        stepping(envs, np.ones((10, count), int))
        return envs

    kept = [play(2)]
    before = megabytes("VmRSS")
    kept.append(play(MORE_ENVS))
    return (megabytes("VmRSS") - before) / MORE_ENVS


def main(scratch: Path) -> None:
    zx = workloads.machine("48k", "game.asm")
    switch = os.environ.pop("RUBBERKEY_TRANSLATE")
    zx.translate()  # as any long run would
    os.environ["RUBBERKEY_TRANSLATE"] = switch
    actions = np.random.default_rng(0).integers(6, size=STEPS)
    batches = actions.reshape(-1, ENVS)
    with peers.driver("drive_ale.py") as ask:

        def compare(work: str, ours: Timer, *question: object) -> None:
            speed_row(work, "ale-py", alternate(ours, lambda: ask(question), ROUNDS), STEPS, "steps/s")

        for obs_type in "rgb", "grayscale":
            ours = stepping(SpectrumEnv(zx, obs_type=obs_type, **GAME), actions)
            compare(f"One environment, {obs_type}", ours, obs_type, 0, 0, actions.tolist())
        vectors = {n: stepping(SpectrumVectorEnv(zx, ENVS, n, **GAME, **USUAL), batches) for n in (1, 2)}
        for threads, ours in vectors.items():
            work = f"{ENVS} environments, 4 x 84 x 84, {threads} thread{'s' * (threads > 1)}"
            compare(work, ours, None, ENVS, threads, batches.tolist())
    batches = np.tile(batches, (LONGER, 1))
    two, one = (stepping(SpectrumVectorEnv(zx, ENVS, n, **GAME, **USUAL), batches) for n in (2, 1))
    speed_row(work, "ours, on 1 thread", alternate(two, one, ROUNDS), LONGER * STEPS, "steps/s")
    if Path("/proc/self/status").exists():
        each = float(subprocess.check_output([sys.executable, "-m", "bench.learning"]))
        row("Each further environment", "", "", ours=f"{each:.2f} MB")


if __name__ == "__main__":
    print(further_megabytes())
