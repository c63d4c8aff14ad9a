"""A core for each model: the run loop, with that model's contention and devices bound at compile time."""

import sys
from functools import cache

from rubberkey.compiler.hints import outlined
from rubberkey.machine.compiled.bus import DELAYS_STRIDE
from rubberkey.machine.compiled.spectrum import Core
from rubberkey_ula import hardware
from rubberkey_ula.models import MODELS, Model
from rubberkey_ula.paging import PAGE
from rubberkey_ula.timing import contention_delays


class FixedCore(Core):
    def locate(self, address: int) -> int:
        return address  # its slots never move


class PagedCore(Core):
    def fetch(self, address: int) -> int:
        if address < PAGE:  # a branch is predicted, where the look-up of a slot would have to be waited for
            return self.ula.memory[address + self.ula.slots[0]]
        return self.begin_read(address)


def named_class(module: str, name: str, bases: tuple[type, ...], **members: object) -> type[Core]:
    """A class that the compiler's process can import by its name."""
    made = type(name, bases, {"__module__": module, **members})
    setattr(sys.modules[module], name, made)
    return made


@cache
def _core(model: Model) -> type[Core]:
    return named_class(
        __name__,
        f"Core_{model.name}",
        (PagedCore if model.is_paged else FixedCore,),
        TITLE=f"the {model.title}",
        contention=staticmethod(cache(lambda: contention_delays(model.timing, model.waits, DELAYS_STRIDE))),
        read_devices=staticmethod(hardware.reader(model)),
        write_devices=staticmethod(outlined(hardware.writer(model))),
    )


_FIRST_WITH = {model.circuit: model for model in reversed(MODELS.values())}
CORES = {model: _core(_FIRST_WITH[model.circuit]) for model in MODELS.values()}
