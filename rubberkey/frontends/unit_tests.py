"""Runs DeZog's unit tests, for `rubberkey test` and the pytest plugin."""

from typing import NamedTuple

from rubberkey.api.handle import engine_of
from rubberkey.api.spectrum import Spectrum
from rubberkey.debug import breakpoints, dezog_rules
from rubberkey.debug.breakpoints import Trigger
from rubberkey.debug.debugger import debugger_of
from rubberkey.debug.dezog_rules import CALL, SET_UP, SUCCESS, WRAPPER, Check, Guard, place_of
from rubberkey.engine import banks
from rubberkey.engine.inputs import Out
from rubberkey.engine.stop import Hit
from rubberkey.errors import Error, UsageError
from rubberkey.symbols.table import Address
from rubberkey_media.messages import printable

TIMEOUT = 50  # frames; DeZog allows a second, in a simulator that is held to real speed
_DI = 0xF3
_ACCESSES = {"r": "read", "w": "write", "rw": "access"}


class Outcome(NamedTuple):
    """How a test case went."""

    name: str
    failure: str | None  # one line, which starts with its place
    log: list[str]  # from LOGPOINTs
    tstates: int  # with the set-up


class Runner:
    """Runs cases in a machine that has the program and its labels. As in DeZog, it puts nothing back.

    Making one raises `Error` if the program called `name` is not in memory, or a WPMEM cannot be worked out.
    """

    def __init__(self, zx: Spectrum, name: object, timeout: int = TIMEOUT) -> None:
        self.zx, self._engine, self._timeout = zx, engine_of(zx), timeout
        self._symbols = symbols = self._engine.symbols
        if zx.memory[WRAPPER] != _DI:
            raise Error(f"{name}: there is no DI at {WRAPPER}, so these labels are not of this program")
        self._evaluator = dezog_rules.Evaluator(self._engine.machine, symbols.values)
        self._guards, self._success = dezog_rules.guards(symbols), symbols.address(SUCCESS)
        checks = dezog_rules.checks(symbols)
        self._checks: dict[int, list[Check]] = {}
        for check in checks:
            self._checks.setdefault(check.address, []).append(check)
        stops = (self._success, *(check.address for check in checks))
        triggers = [breakpoints.at_address(address, 1, None, self._engine) for address in stops]
        triggers += [
            breakpoints.on_memory(guard.start, guard.length, _ACCESSES[guard.access], None, self._engine)
            for guard in self._guards
        ]
        # As one, since each new breakpoint sets all the others again.
        parts = tuple(part for trigger in triggers for part in trigger.parts)
        debugger_of(self._engine).add(Trigger("unit tests", parts, None))

    def run(self, case: str) -> Outcome:
        """Run the set-up, and then the case with this label."""
        start, log = self.zx.tstates, list[str]()
        end = start + self._timeout * self._engine.machine.frame_length
        failure = self._call(SET_UP, end, log)
        failure = f"{failure}, in the set-up" if failure else self._call(case, end, log)
        return Outcome(case, failure and printable(failure), log, self.zx.tstates - start)

    def _call(self, label: str, end: int, log: list[str]) -> str | None:
        """Run a routine through the wrapper. Gives why it has failed, if it has."""
        zx, routine = self.zx, self._symbols.address(label)
        try:
            for address in self._symbols.address(WRAPPER), routine:
                if (latch := banks.latch_for(self._engine, address)) is not None:
                    self._engine.apply(Out(banks.PAGING_PORT, latch))
        except UsageError as error:
            return f"{self._place(routine)}: {error}"
        zx.memory[f"{CALL}+1"], zx.memory[f"{CALL}+2"] = routine.to_bytes(2, "little")
        # An interrupt that came before the wrapper's DI would use whatever stack had been left.
        zx.registers.pc, zx.registers.iff1 = WRAPPER, 0
        while zx.tstates < end:
            hit = zx.run(tstates=end - zx.tstates).hit
            if hit and hit.kind != "execute":
                return self._trespass(hit)
            if hit and (failure := self._obey(hit.address, log)):
                return failure
            if hit and hit.address == self._success and self._is_paged_in(self._success):
                return None
        return f"{self._place(zx.registers.pc)}: timed out after {self._timeout} frames"

    def _obey(self, address: int, log: list[str]) -> str | None:
        for check in self._checks.get(address, ()):
            if not self._is_paged_in(check.address):
                continue
            if check.keyword == "LOGPOINT":
                log.append(printable(self._evaluator.message(check.text)))
            elif fault := self._evaluator.fault(check.text):
                return f"{check.place}: {fault}"
        return None

    def _trespass(self, hit: Hit) -> str:
        def covers(guard: Guard) -> bool:
            is_inside = guard.start <= hit.address < guard.start + guard.length
            return is_inside and hit.kind[0] in guard.access and self._is_paged_in(guard.start)

        owner = next((guard.owner for guard in self._guards if covers(guard)), "a WPMEM")
        what = "a read of" if hit.kind == "read" else "a write to"
        target = banks.visible(self._engine).describe(hit.address)
        place = self._place(self.zx.registers.pc if hit.pc is None else hit.pc)
        return f"{place}: {what} {target}, which {owner} guards"

    def _is_paged_in(self, address: Address) -> bool:
        machine = self._engine.machine
        return banks.locate(machine, address) == machine.locate(address)

    def _place(self, address: int) -> str:
        symbols = banks.visible(self._engine, address)
        line = symbols.line_at(address)
        return place_of(line) if line else symbols.describe(address)
