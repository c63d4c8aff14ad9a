"""All that can be compiled ahead of time with no ROM and no program."""

from collections.abc import Sequence

from rubberkey.core.bare_z80 import BareZ80
from rubberkey.core.cores import CORES
from rubberkey.core.probed import PROBED
from rubberkey.core.renderer import Renderer, WideRenderer
from rubberkey.core.scaler import Scaler
from rubberkey.core.work_queue import WorkSlots
from rubberkey_ula.models import MODELS


def units(models: Sequence[str] = (*MODELS,), *, cpm: bool = True) -> list[type]:
    """The structures that those models use, each once."""
    cores = dict.fromkeys(CORES[MODELS[name]] for name in models)
    debuggers = (PROBED[core] for core in cores)
    return [*cores, Renderer, WideRenderer, Scaler, WorkSlots, *debuggers, *([BareZ80] if cpm else [])]
