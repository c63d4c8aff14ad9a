"""A session of the debug adapter, and the table of its requests."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Protocol

from rubberkey.api.spectrum import Spectrum
from rubberkey.engine import banks
from rubberkey.engine.engine import Engine
from rubberkey.engine.stop import Breakpoint, Stop
from rubberkey.errors import UsageError
from rubberkey.frontends.dap.protocol import Arguments, Body, Connection
from rubberkey.frontends.monitor.session import Monitor
from rubberkey.symbols.table import Address

Answer = Callable[["Session", Arguments], Body | None]
Starter = Callable[[list[str]], Spectrum]  # from the words of a `rubberkey debug` command

THREAD = 1
FOREVER = 1 << 30  # frames; the user has a button to pause
REQUESTS: dict[str, Answer] = {}


def request(name: str) -> Callable[[Answer], Answer]:
    return lambda answer: REQUESTS.setdefault(name, answer)


class Window(Protocol):
    def glance(self) -> None: ...


class Interrupted(Exception):
    """Ends a run between two frames, with the reason for the `stopped` event and its text."""


class Session:
    """What the requests share: the connection, the launched program, and the state of its run."""

    def __init__(self, connection: Connection, starter: Starter) -> None:
        self.connection, self.starter, self.closing = connection, starter, ExitStack()
        self.window: Window | None = None
        self.launched: Monitor | None = None
        self.next_run: Callable[[], Stop] | None = None
        self.after_response: list[Callable[[], None]] = []
        self.is_running = self.is_over = self.wants_pause = False
        self.client_sees_it_run = False
        self.first_line = self.first_column = 1  # as the client counts
        self.uses_uris = self.takes_invalidated = False  # what else it has said of itself
        self.stops_on_entry, self.stops_on_errors, self.is_debugging = False, True, True
        self.points: dict[str, list[Breakpoint]] = {}  # by the source or the kind that they are set for
        self.ids: dict[Breakpoint, tuple[int, str]] = {}  # and the reason with which each stops
        self.children: list[Callable[[], list[Body]]] = []  # by variablesReference, until the machine moves

    @property
    def monitor(self) -> Monitor:
        if self.launched is None:
            raise UsageError("no program has been launched")
        return self.launched

    @property
    def zx(self) -> Spectrum:
        return self.monitor.zx

    @property
    def engine(self) -> Engine:
        return self.monitor.engine

    def event(self, name: str, **body: Any) -> None:
        self.connection.send("event", event=name, body=body)

    def say(self, text: object, category: str = "console") -> None:
        self.event("output", category=category, output=f"{text}\n")

    def stopped(self, reason: str, text: str = "", ids: list[int] | None = None) -> None:
        self.client_sees_it_run = False
        self.children.clear()
        details = ({"text": text} if text else {}) | ({"hitBreakpointIds": ids} if ids else {})
        self.event("stopped", reason=reason, threadId=THREAD, allThreadsStopped=True, **details)

    def need_stop(self) -> None:
        if self.is_running or self.next_run:
            raise UsageError("the machine is running: pause it first")

    def reference(self, address: int) -> str:
        """A DAP memory reference. A byte that is not paged in has its bank, plus one, above its address."""
        machine = self.engine.machine
        location = banks.locate(machine, address)
        return f"0x{address | (location.bank + 1 << 16) * (location != machine.locate(address)):04X}"

    def referred_to(self, reference: str, offset: int = 0) -> Address:
        """The address that a memory reference stands for. It may lie outside memory."""
        try:
            bank, address = divmod(int(reference, 0), 0x10000)
        except ValueError:
            raise UsageError(f"{reference!r} is not a reference to memory") from None
        is_in_bank = bank > 0 and (address + offset) >> 14 == address >> 14
        return Address.of(address + offset, bank - 1 if is_in_bank else None, is_explicit=True)
