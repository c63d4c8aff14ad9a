"""Times ale-py. Each line asks for so many steps of one environment, and is answered with the seconds."""

import json
import sys
import time
from functools import cache

import numpy as np
from ale_py import ALEInterface, AtariEnv, AtariVectorEnv, LoggerMode

GAME = "space_invaders"
ALEInterface.setLoggerMode(LoggerMode.Error)


@cache
def environment(obs_type, envs, threads):
    if envs:  # with no more than the other side does: four grey frames of 84 x 84
        extras = {"maxpool": False, "noop_max": 0, "use_fire_reset": False, "reward_clipping": False}
        made = AtariVectorEnv(GAME, envs, num_threads=threads, repeat_action_probability=0.25, **extras)
    else:
        made = AtariEnv(GAME, obs_type=obs_type, frameskip=4, repeat_action_probability=0.25)
    made.reset(seed=0)
    return made


for line in sys.stdin:
    obs_type, envs, threads, actions = json.loads(line)
    env, actions = environment(obs_type, envs, threads), np.array(actions)
    started = time.perf_counter()
    for action in actions:
        terminated = env.step(action)[2]
        if not envs and terminated:
            env.reset()
    print(time.perf_counter() - started, flush=True)
