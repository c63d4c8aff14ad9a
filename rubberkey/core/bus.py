"""The Spectrum's state and bus: each cycle waits for the ULA as its address demands."""

from ctypes import POINTER, Structure, c_int64, c_uint8, c_uint16
from typing import Any

from rubberkey.compiler.hints import outlined, rarely
from rubberkey.core import (
    edge_skip,
    loader_detection,
    poll_skip,
    port_decoding,
    printing,
    rzx_playback,
    rzx_recording,
    snow,
    traps,
)
from rubberkey_ula import deck
from rubberkey_ula.devices import EndFrame, Read, Write, WriteCycle, ulaplus
from rubberkey_ula.hardware import Hardware
from rubberkey_ula.logs import log_screen_write
from rubberkey_ula.models import LONGEST_FRAME
from rubberkey_ula.paging import NO_ROM, SLOT, SLOT_SHIFT, is_contended, is_plain, is_rom, is_screen
from rubberkey_ula.timing import DELAYS_STRIDE
from rubberkey_z80.cpu import Cpu

assert LONGEST_FRAME + 256 <= DELAYS_STRIDE


class Probe(Structure):
    """What the instrumented core looks for and finds. probed.py gives it its fields."""


class Bus(Cpu):
    """A Z80 joined to the ULA's memory and ports, with their contention."""

    _fields_ = (
        # The model's tables of waits. They are shared and never written.
        ("memory_delays", POINTER(c_uint8)),
        ("idle_delays", POINTER(c_uint8)),  # for internal cycles and ports
        # The traps that are not at the same address in every ROM. See traps.py.
        *((name, c_uint16) for name in traps.LANDMARKS),
        ("until", c_int64),  # where the run ends, from the start of this frame
        ("trapped_at", c_int64),  # `fetches` at the last trap, so that it is taken only once
        ("trap_pending", c_uint8),
        ("known_routines", c_uint8 * (NO_ROM + 1)),  # for each ROM, the traps whose code is the genuine one
        ("stops", c_uint8),  # the traps that end a run
        ("reported", c_uint8),  # BASIC has printed a report, and run nothing since
        ("report_number", c_uint8),
        ("report_statement", c_uint8),
        ("old_error", c_uint8),  # what ERR_NR held as the last statement began, plus one
        ("report_line", c_uint16),
        ("reports", c_int64),
        ("statements", c_int64),
        ("row_reads", c_int64),  # of the keyboard, other than for BREAK
        ("writes_to", c_int64 * port_decoding.KINDS),  # each kind of hardware, fitted or not
        ("mouse_reads", c_int64 * port_decoding.MOUSE_KINDS),  # likewise
        ("probe", POINTER(Probe)),  # set only while the instrumented core runs
        ("reader", loader_detection.Reader),
        ("playback", rzx_playback.Playback),
        ("transcribes", c_uint8),
        ("transcript", POINTER(rzx_recording.Transcript)),  # set only while a recording is written
        ("printed", printing.Printed),
        ("ula", Hardware),
        ("printed_text", printing.Text),  # a copy takes only what is in use
        ("poll", poll_skip.PollState),  # last, where no copy takes it
    )

    # cores.py supplies these for each circuit.
    read_devices: Read
    latch_devices: Write
    find_latch: Read
    write_devices: Write  # from outside, in no time
    write_cycle: WriteCycle
    write_ula: Write
    end_devices_frame: EndFrame
    SHORTCUTS = True  # whether loops may be skipped

    def locate(self, address: int) -> int:
        """An address's place in `ula.memory`."""
        return address + self.ula.slots[address >> SLOT_SHIFT]

    def contention(self) -> Any:
        """By T-state, how long a cycle of contended memory waits."""
        return self.memory_delays

    def is_displayed(self, place: int) -> bool:
        return is_screen(place)

    def is_plain_word(self, place: int) -> bool:
        """Whether this byte and the next are neighbours in RAM that never waits."""
        return is_plain(place) and place & SLOT - 1 != SLOT - 1

    def is_ula_port(self, port: int) -> bool:
        return port & 1 == 0

    def note_contended(self, value: int, t: int) -> None:
        """Told each byte that is written to contended memory."""

    def moved_refresh(self) -> None:
        if rarely(snow.is_falling(self)):
            self.deadline = 0  # the run loop sees to it

    def may_have_paged(self) -> None:
        self.moved_refresh()

    def note_port_write(self) -> None:
        """Told before a device other than the ULA is written to."""

    def wait(self, tstates: int) -> None:
        """Every T-state lost to contention passes here."""
        self.t += tstates

    def contend(self, place: int) -> None:
        if rarely(is_contended(place)):
            self.wait(self.contention()[self.t])

    def peek(self, address: int) -> int:
        return self.ula.memory[self.locate(address)]

    def begin_read(self, address: int) -> int:
        place = self.locate(address)
        self.contend(place)
        return self.ula.memory[place]

    fetch = begin_read

    def read(self, address: int) -> int:
        value = self.begin_read(address)
        self.t += 3
        return value

    def write(self, address: int, value: int) -> None:
        place = self.locate(address)
        if is_plain(place):
            self.t += 3
            self.ula.memory[place] = value
        elif rarely(is_rom(place)):
            self.t += 3
        else:
            self.wait(self.contention()[self.t])
            self.t += 3
            if rarely(self.is_displayed(place)):
                log_screen_write(self.ula, self.t, place, value)
            self.note_contended(value, self.t)
            self.ula.memory[place] = value

    def idle(self, address: int, tstates: int) -> None:
        if rarely(is_contended(self.locate(address))):
            self.wait(self.idle_delays[(tstates - 1) * DELAYS_STRIDE + self.t])
        self.t += tstates

    def idle_on_refresh(self, tstates: int) -> None:
        self.idle(self.i << 8, tstates)  # R cannot move it to another page

    def finish_port_cycle(self, port: int) -> None:
        """The last 3 T-states of 4. The ULA holds up its own ports once, whatever their address."""
        if self.is_ula_port(port) or ulaplus.is_own_port(self.ula, port):
            self.wait(self.idle_delays[self.t])
            self.t += 3
        else:
            self.idle(port, 3)

    def port_cycle(self, port: int) -> None:
        self.idle(port, 1)
        self.finish_port_cycle(port)

    @outlined
    def read_port(self, port: int) -> int:
        self.port_cycle(port)
        tape = self.ula.deck
        heard = port & 1 == 0 and tape.index < tape.length and loader_detection.is_loader(self, self.reader)
        if heard:
            deck.hear(tape, self.t - 1)
        value, reads = self.read_devices(self.ula, self.t - 1, port), 1
        if rarely(port & 0xFF == port_decoding.MOUSE_PORT):
            self.mouse_reads[port_decoding.part_of_mouse(port)] += 1
        if rarely(self.find_latch(self.ula, 0, port) == 0):
            self.deadline = 0  # it may page in a bank that snows
        if rarely(self.playback.state != rzx_playback.OFF):  # the devices have felt the read all the same
            return self.count_reads(port, rzx_playback.next_read(self, port), 1)
        self.latch_devices(self.ula, self.t, port, value)
        if self.SHORTCUTS and heard and tape.playing:
            reads += edge_skip.skip_rounds(self, port, value)
            tape.listens += reads - 1
            loader_detection.note_read(self, self.reader)
        return self.count_reads(port, value, reads)

    def count_reads(self, port: int, value: int, reads: int) -> int:
        """Every read of a port passes here, those of skipped rounds too."""
        if rarely(self.transcribes != 0):
            rzx_recording.note_reads(self, value, reads)
        if port & 1 == 0 and port >> 8 != 0x7F:
            self.row_reads += reads
        return value

    def write_port(self, port: int, value: int) -> None:
        self.idle(port, 1)
        t = self.t
        if port & 0xFF == 0xFE:  # border effects and beeper music write little else
            self.write_ula(self.ula, t, port, value)
            self.finish_port_cycle(port)
        else:
            self.finish_port_cycle(port)
            if rarely(port & 1 != 0):
                self.writes_to[port_decoding.addressee(port, value)] += 1
            self.note_port_write()
            self.write_cycle(self.ula, t, self.t, port, value)
            self.may_have_paged()
