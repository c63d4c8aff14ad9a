"""Reads the monitor's commands from a terminal or a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from rubberkey.api.spectrum import Spectrum
from rubberkey.api.z80 import Z80
from rubberkey.errors import Error
from rubberkey.frontends.monitor import completion
from rubberkey.frontends.monitor.commands import run_command
from rubberkey.frontends.monitor.session import Monitor
from rubberkey.terminal import complain

PROMPT = "(zx) "
_REPEATED = ("step", "next", "out", "continue", "back", "reverse", "stepline", "nextline", "backline")
_HISTORY_LENGTH = 1000


Waiting = Callable[[Callable[[], str]], str]  # reads a line, and may keep a window alive meanwhile


class Shell:
    def __init__(self, zx: Spectrum | Z80, timeout: int, waiting: Waiting = lambda read: read()) -> None:
        self._session, self._waiting = Monitor(zx, timeout), waiting

    def run(self) -> int:
        """Run commands until the input ends, and give the exit status."""
        return self._run_prompt() if sys.stdin.isatty() else self._run_script()

    def _run_script(self) -> int:
        """Run a script up to its first failure, after which the machine is not what it expects."""
        for number in count(1):
            line = self._waiting(lambda: sys.stdin.buffer.readline().decode("utf-8-sig", "replace"))
            try:
                run_command(self._session, line)
            except Error as error:
                complain(f"line {number}: {error}")
                return error.exit_status
            sys.stdout.flush()
            if not line or self._session.finished:
                break
        return 0

    def _run_prompt(self) -> int:
        print("Type `help` for the commands.")
        self._session.show_place()
        again = ""
        with self._line_editing():
            while not self._session.finished:
                try:
                    line = self._waiting(lambda: input(PROMPT)).strip() or again
                except KeyboardInterrupt:
                    print()
                    continue
                except EOFError:
                    print()
                    break
                again = ""
                try:
                    again = line if run_command(self._session, line) in _REPEATED else ""
                except Error as error:
                    print(error, file=sys.stderr)
                except KeyboardInterrupt:
                    print("\nInterrupted.")
                    self._session.show_place()
        return 0

    @contextmanager
    def _line_editing(self) -> Iterator[None]:
        try:
            import readline
        except ImportError:  # Windows, whose console recalls lines by itself
            yield
            return
        from platformdirs import user_state_path

        def complete(word: str, index: int) -> str | None:
            before = readline.get_line_buffer()[: readline.get_begidx()]
            found = completion.choices(self._session, before, word)
            return found[index] if index < len(found) else None

        path = user_state_path("rubberkey", appauthor=False) / "monitor-history"
        with suppress(OSError):
            readline.read_history_file(path)
        readline.set_history_length(_HISTORY_LENGTH)
        readline.set_completer(complete)
        readline.set_completer_delims(completion.DELIMITERS)
        readline.parse_and_bind(
            "bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete"
        )
        try:
            yield
        finally:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                readline.write_history_file(path)
