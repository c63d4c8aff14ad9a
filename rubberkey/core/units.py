"""All that can be compiled ahead of time with no ROM and no program."""

from collections.abc import Sequence

from rubberkey.core.bare_z80 import BareZ80
from rubberkey.core.cores import CORES
from rubberkey.core.probed import PROBED
from rubberkey.core.renderer import Renderer, WideRenderer
from rubberkey.core.scaler import Scaler
from rubberkey.core.sweep import Sweeper
from rubberkey.core.work_queue import WorkSlots
from rubberkey_ula.models import MODELS


def units(models: Sequence[str] = (*MODELS,), *, bare: bool = True) -> list[type]:
    """The structures that those models use, each once."""
    cores = dict.fromkeys(CORES[MODELS[name]] for name in models)
    debuggers = (PROBED[core] for core in cores)
    others: list[type] = [BareZ80, PROBED[BareZ80]] if bare else []
    return [*cores, Renderer, WideRenderer, Scaler, WorkSlots, Sweeper, *debuggers, *others]
