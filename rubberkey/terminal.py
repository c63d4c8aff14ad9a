"""The process's standard streams, and the signals that end it."""

import errno
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

_CONTROL_CODES = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")  # all but tab and the line ends
_READER_GONE = errno.EPIPE, errno.EINVAL  # the second is how Windows says so
_EXIT_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def complain(message: object) -> None:
    with suppress(OSError):
        print(f"rubberkey: {message}", file=sys.stderr)


class SafeStream:
    """Standard output or error, made never to raise, so that the work goes on to its true status."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.failure: OSError | None = None  # unless the reader has merely seen enough, as with `| head`

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def isatty(self) -> bool:
        return bool(self._stream and self._stream.isatty())

    def write(self, text: str) -> int:
        """Write text without control codes, so that no text from a file can steer a terminal."""
        with self._noting_failure():
            if self._stream is None:
                raise OSError(errno.EBADF, "is closed")
            self._stream.write(_CONTROL_CODES.sub("?", text))
        return len(text)

    def flush(self) -> None:
        with self._noting_failure():
            if self._stream:
                self._stream.flush()

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or (None if error.errno in _READER_GONE else error)
            with suppress(OSError, AttributeError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())  # so that Python's last flush is quiet too


@contextmanager
def safe_streams() -> Iterator[SafeStream]:
    """Wrap standard output and error in a `SafeStream` each. Gives standard output's."""
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):
            # Screens hold signs that Windows' code pages and some terminals lack.
            is_ours_to_choose = not stream.isatty() and "PYTHONIOENCODING" not in os.environ
            stream.reconfigure(encoding="utf-8" if is_ours_to_choose else None, errors="replace")
    results, remarks = SafeStream(sys.stdout), SafeStream(sys.stderr)
    with redirect_stdout(results), redirect_stderr(remarks):
        try:
            yield results
        finally:
            results.flush()
            remarks.flush()


@contextmanager
def exit_on_signals() -> Iterator[None]:
    """A signal that would kill the process raises SystemExit instead, so that its files are finished."""
    with ExitStack() as handlers:
        for number in _EXIT_SIGNALS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                handlers.callback(signal.signal, number, signal.signal(number, _end))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold a first Ctrl-C back until the block has ended. One that came among locks could leave them held."""
    handler, held = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return

    def hold(*given: Any) -> None:
        held.append(given)
        signal.signal(signal.SIGINT, handler)

    try:
        signal.signal(signal.SIGINT, hold)
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])


def _end(number: int, _: object) -> None:
    signal.signal(number, lambda *_: None)  # `timeout` sends it twice
    raise SystemExit(128 + number)
