"""Serves requests until the client leaves: one at a time, and between frames while the machine runs."""

import json
import traceback
import warnings
from collections.abc import Callable
from importlib import import_module
from queue import Empty

from rubberkey.arguments import whole_number
from rubberkey.engine.stop import Stop
from rubberkey.errors import Error, UsageError
from rubberkey.frontends import debug_text
from rubberkey.frontends.dap.protocol import Arguments, Connection
from rubberkey.frontends.dap.session import REQUESTS, THREAD, Interrupted, Session, Starter

for _topic in ("launch", "execution", "breakpoints", "frames", "variables", "memory", "console"):
    import_module(f"rubberkey.frontends.dap.{_topic}")

_WINDOW_POLL = 0.02  # seconds
_NOT_ERRORS = (0, 9)  # BASIC's reports OK and STOP


class Adapter:
    def __init__(self, connection: Connection, starter: Starter) -> None:
        self._connection, self._session = connection, Session(connection, starter)
        self._reports = 0

    def serve(self) -> None:
        session = self._session
        with session.closing, warnings.catch_warnings():
            warnings.simplefilter("default")
            warnings.showwarning = lambda message, *_, **__: session.say(f"warning: {message}", "important")
            while not session.is_over:
                if session.next_run:
                    self._run(session.next_run)
                    continue
                try:
                    self._take(
                        self._connection.received.get(timeout=_WINDOW_POLL if session.window else None)
                    )
                except Empty:
                    assert session.window
                    session.window.glance()

    def _take(self, data: bytes | None) -> None:
        session, name = self._session, ""
        if data is None:
            session.is_over = True
            return
        try:
            message = Arguments(_parsed(data))
            number = whole_number("seq", message.get("seq", int), lowest=1)
            if message.get("type", str, "request") != "request":
                raise UsageError("its type is not request")
        except Error as error:  # there is no request to answer
            session.say(f"a message was passed over: {error}", "important")
            return
        try:
            name = message.get("command", str)
            if name not in REQUESTS:
                raise UsageError(f"the request {name!r} is not supported")
            body = REQUESTS[name](session, Arguments(message.get("arguments", dict, {})))
            outcome = {"success": True, "body": body or {}}
        except Error as error:
            outcome = {"success": False, "message": str(error), "body": {}}
        except Exception as error:  # our own fault, which need not cost the user the session
            session.say(traceback.format_exc(), "stderr")
            outcome = {"success": False, "message": f"{name} failed: {error!r}", "body": {}}
        self._connection.send("response", request_seq=number, command=name, **outcome)
        if session.launched and self._end_frame not in session.engine.frame_hooks:
            session.engine.frame_hooks.append(self._end_frame)
        while session.after_response:
            session.after_response.pop(0)()
        if session.launched and not session.is_running:
            self._reports = session.engine.machine.core.reports

    def _end_frame(self) -> None:
        session, machine = self._session, self._session.engine.machine
        if not session.is_running:
            return
        if not session.client_sees_it_run:  # a command in the console has set it going
            session.client_sees_it_run = True
            session.event("continued", threadId=THREAD, allThreadsContinued=True)
        while not (self._connection.received.empty() or session.wants_pause or session.is_over):
            self._take(self._connection.received.get())
        if machine.core.reports != self._reports:
            self._reports = machine.core.reports
            if report := session.zx.basic.report:
                session.say(report)
                is_error = machine.core.report_number not in _NOT_ERRORS
                if is_error and session.stops_on_errors and session.is_debugging:
                    raise Interrupted("exception", str(report))
        if session.wants_pause or session.is_over:
            session.wants_pause = False
            raise Interrupted("pause")

    def _run(self, action: Callable[[], Stop]) -> None:
        session = self._session
        session.next_run, session.is_running, session.client_sees_it_run = None, True, True
        try:
            self._report_stop(action())
        except Interrupted as interruption:
            if not session.is_over:
                session.stopped(*interruption.args)
        except Error as error:
            session.say(error, "important")
            session.stopped("exception", str(error))
        finally:
            session.is_running = session.wants_pause = False

    def _report_stop(self, stop: Stop) -> None:
        session = self._session
        if stop.reason == "start":
            session.say("This is the start of the history.")
        if not stop.hit:
            session.stopped("entry" if stop.reason in ("start", "entry") else "step")
            return
        number, reason = session.ids.get(stop.hit.breakpoint, (0, "breakpoint"))
        text = ""
        if stop.hit.kind not in ("execute", "line"):
            session.say(text := debug_text.hit(stop.hit, session.monitor.symbols))
        session.stopped(reason, text, [number] if number else None)


def _parsed(data: bytes) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        raise UsageError("a message must be JSON, after a Content-Length header") from None
