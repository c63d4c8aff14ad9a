"""The run loop: frames, interrupts and ROM traps, round stretches of threaded code."""

from typing import Any

from rubberkey.compiler.hints import rarely
from rubberkey.core import (
    copy_skip,
    delay_skip,
    edge_skip,
    halt_skip,
    late_interrupt,
    poll_skip,
    printing,
    rzx_playback,
    rzx_recording,
    snow,
    traps,
)
from rubberkey.core.bus import Bus
from rubberkey_ula import frames
from rubberkey_ula.paging import PAGE, is_contended
from rubberkey_z80 import interrupts

_ROM_TRAP, _DELAY = 1, 2  # why a stretch has stopped before an instruction


class Core(Bus):
    """The whole of a compiled Spectrum. `run` is its entry."""

    TITLE: str
    ENTRIES: tuple[str, ...] = ("run",)
    TRAP_OPCODES = (
        traps.RET_NZ,
        traps.EX_AF,
        traps.LD_A_C,
        traps.INC_A,
        edge_skip.DEC_A,
        *delay_skip.OPCODES,
    )
    TRANSLATES = True

    def all_memory(self) -> Any:
        return self.ula.memory

    def run(self) -> int:
        """To the first instruction boundary at or past `until`, or to a trap in `stops`. Gives which."""
        timing = self.ula.timing
        while True:
            if self.t >= timing.frame:
                self.end_devices_frame(self.ula)
                frames.end_frame(self.ula)
                self.t -= timing.frame
                self.until -= timing.frame
                if rarely(self.transcribes != 0):
                    rzx_recording.note_new_frame(self)
            replays = self.playback.state != rzx_playback.OFF
            if rarely(replays):
                verdict = rzx_playback.keep_step(self)
                if verdict == rzx_playback.STALLED:
                    return verdict
                if verdict == rzx_playback.LOOK_AGAIN:
                    continue
            if self.t >= self.until:
                return traps.DEADLINE
            self.deadline = self.until if self.until < timing.frame else timing.frame
            if rarely(replays):
                rzx_playback.limit_stretch(self)
            elif self.t < timing.interrupt:  # INT is a level, so look again after each instruction
                if interrupts.accepts_interrupt(self) and not self.ula.interrupt_blocked:
                    self.take_interrupt()
                    continue
                self.deadline = 0
            if self.halted:
                self.stay_halted()
                continue
            self.run_exactly()
            pending, self.trap_pending = self.trap_pending, 0
            if pending == _DELAY:
                delay_skip.skip(self)
            elif pending:
                stop = self.take_trap() & self.stops
                if stop:
                    return stop

    def run_exactly(self) -> None:
        """A stretch, which is cut short where snow or a late interrupt depends on single cycles."""
        ula, start, fetches = self.ula, self.t, self.fetches
        logged = ula.log_ends[0]
        is_late = ula.has_late_interrupt != 0 and self.playback.state == rzx_playback.OFF
        if rarely(is_late):
            late_interrupt.prepare(self)
        if rarely(snow.is_falling(self)):
            snow.prepare(self)
        self.run_stretch()
        if rarely(self.fetches == fetches):  # a trap or a breakpoint came first, so no snow has fallen
            ula.log_ends[0] = logged
        if rarely(is_late):
            late_interrupt.conclude(self, start, fetches)

    def run_stretch(self) -> None:
        if (
            self.playback.state == rzx_playback.OFF and not self.transcribes
        ):  # a recording has every read in it
            poll_skip.execute(self)
        else:
            self.execute()

    def take_interrupt(self) -> None:
        if rarely(self.transcribes != 0):
            rzx_recording.note_interrupt(self)
        interrupts.interrupt(self)

    def stay_halted(self) -> None:
        may_wait = is_contended(self.locate(self.pc))
        if rarely(snow.is_falling(self)):
            snow.stay_halted(self)
        elif may_wait and self.SHORTCUTS:
            halt_skip.stay_halted(self)
        else:
            interrupts.stay_halted(self, may_wait)

    def copy_ahead(self, opcode: int, step: int) -> None:
        if self.SHORTCUTS:
            copy_skip.copy_ahead(self, opcode, step)

    def trapped(self, opcode: int) -> bool:
        pc = self.pc
        if opcode == edge_skip.DEC_A:
            if self.SHORTCUTS and rarely(self.ula.deck.playing != 0):
                edge_skip.skip_delay(self)
            return False
        if opcode & 0xCF == delay_skip.DEC_BC:
            # Unlike the other skips it moves no clock here, so translated code may ask too.
            if self.TRANSLATES and rarely(delay_skip.is_due(self, opcode)):
                self.trap_pending = _DELAY
                return True
            return False
        if opcode == traps.LD_A_C:
            hit = pc == traps.STATEMENT_AT or pc == self.statement_at or pc == self.glyph_at
        elif opcode == traps.INC_A:
            hit = pc == traps.REPORT_AT or pc == self.report_at
        elif opcode == traps.RET_NZ:
            hit = pc == self.load_at or pc == self.scroll_at
        else:
            hit = pc == self.save_at
        if pc >= PAGE or not hit or self.trapped_at == self.fetches:
            return False
        self.trapped_at = self.fetches
        self.trap_pending = _ROM_TRAP
        return True

    def take_trap(self) -> int:
        """Which trap this is, if the ROM that is paged in has the genuine code here."""
        pc = self.pc
        known = self.known_routines[self.ula.rom]
        if pc == self.glyph_at or pc == self.scroll_at:
            return printing.note(self) if known & traps.PRINTS else 0
        if pc == self.load_at or pc == self.save_at:
            return known & (traps.LOAD if pc == self.load_at else traps.SAVE)
        if pc == self.statement_at or pc == self.report_at:
            known >>= traps.OF_128_BASIC
        if pc == traps.STATEMENT_AT or pc == self.statement_at:
            if known & traps.STATEMENT and self.peek(traps.FLAGS) & traps.RUNNING:
                self.reported = 0
                self.statements += 1
                self.old_error = self.peek(traps.ERR_NR) + 1
                return traps.STATEMENT
        elif known & traps.REPORT:
            self.reported = 1
            self.reports += 1
            self.report_number = self.peek(traps.ERR_NR) + 1
            self.report_line = self.peek(traps.PPC) | self.peek(traps.PPC + 1) << 8
            self.report_statement = self.peek(traps.SUBPPC)
            return traps.REPORT
        return 0
