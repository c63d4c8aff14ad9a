"""`zx.registers`: the Z80's registers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rubberkey.api.handle import Handle, engine_of
from rubberkey.engine import registers
from rubberkey.engine.engine import Engine
from rubberkey.engine.inputs import NoteRegister


class _Register:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, view: Registers, owner: Any = None) -> int:
        return self if view is None else registers.read(engine_of(view).machine, self._name)

    def __set__(self, view: Registers, value: int | str) -> None:
        engine = engine_of(view)
        registers.write(engine, {self._name: value})
        engine.apply(NoteRegister(self._name, registers.read(engine.machine, self._name)))


class Registers(Handle):
    """The CPU's registers, as attributes that can be read and assigned.

    They are `a`, `f`, `b`, `c`, `d`, `e`, `h` and `l`; the pairs `af`, `bc`, `de` and `hl`; the alternates
    `af_`, `bc_`, `de_` and `hl_`; and `ix`, `iy`, `sp`, `pc`, `i`, `r`, `im`, `iff1`, `iff2` and `memptr`. A
    label can be assigned in place of a number. A value that does not fit raises `Error`.
    """

    a, f, b, c, d, e, h, l = (_Register() for _ in range(8))  # noqa: E741
    af, bc, de, hl, af_, bc_, de_, hl_, ix, iy, sp, pc, memptr = (_Register() for _ in range(13))
    i, r, im, iff1, iff2 = (_Register() for _ in range(5))

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    if not TYPE_CHECKING:  # where they would make every misspelling pass

        def __getattr__(self, name):
            raise AttributeError(f"the Z80 has no register {name!r}")

        def __setattr__(self, name, value):
            if name != "_engine" and name not in registers.HIGHEST:
                self.__getattr__(name)
            object.__setattr__(self, name, value)

    def __dir__(self) -> list[str]:
        return list(registers.HIGHEST)

    def __repr__(self) -> str:
        pairs = " ".join(f"{name}={getattr(self, name):04X}" for name in registers.PAIRS)
        return f"<{pairs} i={self.i:02X} r={self.r:02X} im={self.im} iff1={self.iff1} iff2={self.iff2}>"
