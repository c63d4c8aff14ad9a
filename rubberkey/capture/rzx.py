"""Writes an RZX input recording, by applying the history's inputs again to a copy of the machine."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rubberkey.compiler.native import native
from rubberkey.core.rzx_recording import Transcript
from rubberkey.engine.driver import Driver
from rubberkey.engine.engine import Engine
from rubberkey.engine.history import Place
from rubberkey.engine.inputs import InsertDisk, SeenAtPorts
from rubberkey.errors import warn
from rubberkey.files import writing
from rubberkey.machine import disks, rzx_snapshots, snapshots, storage
from rubberkey.machine.cassette import Cassette
from rubberkey.machine.machine import Machine
from rubberkey.version import __version__
from rubberkey_media import limits
from rubberkey_media.rzx import Writer
from rubberkey_z80.cpu import Cpu


@contextmanager
def rzx(engine: Engine, path: Path) -> Iterator[None]:
    with writing.replacing(path) as temporary:
        history, place = engine.history, engine.history.hold(engine.machine)
        try:
            yield
            data, notes = transcribe(place, engine)
        finally:
            history.places.remove(place)
            history.keep_up(engine.machine)
        temporary.write_bytes(data)
    warn(path, notes)


def transcribe(place: Place, engine: Engine) -> tuple[bytes, list[str]]:
    """The RZX file of a place in an engine's history, up to this moment, and any warnings."""
    engine.history.end_spans(machine := engine.machine)
    copy = Engine(Machine.at(place.spans[0].start.checkpoint))
    copy.driver = recorder = _Recorder(copy.machine)
    copy.is_replica = True
    for span in place.spans:
        disk = disks.contents(copy.machine)
        copy.machine.restore(span.start.checkpoint)
        recorder.note_change(to_disk=disks.contents(copy.machine) != disk)
        for clock, given in span.segment.entries(span.start.position, span.end_position):
            if copy.machine.clock < clock:
                copy.run_until(clock)
            copy.apply(given)
            if not isinstance(given, SeenAtPorts):
                recorder.note_change(to_disk=isinstance(given, InsertDisk))
        if copy.machine.clock < span.end:
            copy.run_until(span.end)
    data, notes = recorder.finish(), []
    if snapshots.take(copy.machine, private=False) != snapshots.take(machine, private=False):
        notes.append("the recording does not end in the state that the machine is in")
    if len(data) > limits.FILE_BYTES:
        notes.append("each poke or load takes a snapshot, and with so many it is too large to be opened here")
    return data, notes


class _Recorder(Driver):
    """Writes down what the CPU does. Whatever it did not do itself, such as a load by trap, is a snapshot."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        major, minor = map(int, __version__.split(".")[:2])
        self._writer, self._transcript = Writer("Rubberkey", major, minor), storage.allocate(Transcript)
        self._left_as: object = None  # the outline, when compiled code last returned
        self._disk = 0  # rises whenever the disk changes other than by the program's doing
        self._section = machine.rzx and machine.rzx.section  # of a replay that is itself being recorded
        # The tape and the disk of the last snapshot, and of the last that a frame has followed.
        self._offered: tuple[Cassette | None, int | None] = None, None
        self._stored: tuple[Cassette | None, int | None] = None, None
        self._open_fetches, self._open_reads = 0, b""  # of the frame that has not ended

    def note_change(self, to_disk: bool) -> None:
        self._left_as = None
        self._disk += to_disk

    def run(self, clock: int) -> None:
        if (section := self.machine.rzx and self.machine.rzx.section) != self._section:
            self._section = section
            self.note_change(to_disk=True)
        self.machine.run_until(clock, enter=self._enter)

    def finish(self) -> bytes:
        may_be_interrupted = not self._open_fetches  # which no frame would tell
        self._end_frame()
        if may_be_interrupted or self._outline() != self._left_as:
            self._disk += (self.machine.rzx and self.machine.rzx.section) != self._section
            self._begin_section()
        return self._writer.finish()

    def _outline(self) -> object:
        """All that a trap or the deck's buttons may change."""
        machine = self.machine
        cpu = ctypes.string_at(ctypes.addressof(machine.core), ctypes.sizeof(Cpu))
        return cpu, machine.cassette, bytes(machine.ula.deck), machine.fast, len(machine.saved)

    def _enter(self, address: int) -> int:
        core, transcript = self.machine.core, self._transcript
        if self._outline() != self._left_as:
            self._begin_section()
        is_hidden, timing = self._writer.is_hidden, core.ula.timing
        if is_hidden:  # stop at the next interrupt, where every player can join in again
            core.until = min(core.until, core.t + 1 if core.t < timing.interrupt else timing.frame)
        core.transcript, core.transcribes = ctypes.pointer(transcript), 1
        reason: int = native(type(core)).run(address)
        core.transcribes = 0
        self._collect()
        self._left_as = (
            None if transcript.wants_snapshot or (is_hidden and not core.iff1) else self._outline()
        )
        transcript.wants_snapshot = 0
        return reason

    def _collect(self) -> None:
        transcript, start = self._transcript, 0
        reads, count = bytes(memoryview(transcript.reads)[: transcript.read_count]), transcript.frame_count
        for fetches, end in zip(transcript.fetches[:count], transcript.reads_by_end[:count], strict=True):
            self._add_frame(fetches, self._open_reads + reads[start:end])
            self._open_reads, start = b"", end
        self._open_reads += reads[start:]
        self._open_fetches = self.machine.core.fetches - transcript.began_at
        transcript.frame_count = transcript.read_count = 0

    def _add_frame(self, fetches: int, reads: bytes) -> None:
        self._writer.add_frame(fetches, reads)
        self._stored = self._offered

    def _end_frame(self) -> None:
        if self._open_fetches:
            self._add_frame(self._open_fetches, self._open_reads)
        self._open_fetches, self._open_reads = 0, b""

    def _begin_section(self) -> None:
        self._end_frame()
        machine, (tape, disk) = self.machine, self._stored
        self._writer.add_snapshot(rzx_snapshots.take(machine, machine.cassette is tape, self._disk == disk))
        self._offered = machine.cassette, self._disk
        self._transcript.began_at = self.machine.core.fetches
