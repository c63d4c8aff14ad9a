"""Gymnasium environments. Importing this registers Rubberkey/BJack-v0, Blackjack-v0 and TwentyOne-v0."""

try:
    from rubberkey.gym.bundled import register as _register
except ModuleNotFoundError as error:
    error.add_note("rubberkey.gym needs the gym extra: pip install '.[gym]' in a clone of Rubberkey")
    raise
from rubberkey.gym.env import SpectrumEnv
from rubberkey.gym.vector_env import SpectrumVectorEnv

__all__ = ["SpectrumEnv", "SpectrumVectorEnv"]

_register()
