"""Reads the monitor's commands from a terminal or a pipe."""

import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import count

from rubberkey.api.spectrum import Spectrum
from rubberkey.errors import Error, UsageError
from rubberkey.frontends.monitor.session import Monitor
from rubberkey.terminal import complain

# Each adds its commands, and this is their order in the help.
for _topic in ("running", "stopping", "looking", "searching", "changing", "measuring"):
    import_module(f"rubberkey.frontends.monitor.{_topic}")

from rubberkey.frontends.monitor import completion, manual  # noqa: E402

PROMPT = "(zx) "
_REPEATED = ("step", "next", "out", "continue", "back", "reverse")
_HISTORY_LENGTH = 1000
_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')


class Shell:
    def __init__(self, zx: Spectrum, timeout: int) -> None:
        self._session = Monitor(zx, timeout)

    def run(self) -> int:
        """Gives the exit status."""
        return self._converse() if sys.stdin.isatty() else self._obey_pipe()

    def _obey_pipe(self) -> int:
        """A script ends at its first failure, since the rest would not find the machine that it expects."""
        for number in count(1):
            line = sys.stdin.buffer.readline().decode("utf-8-sig", "replace")
            try:
                self._obey(line)
            except (Error, TimeoutError) as error:
                complain(f"line {number}: {error}")
                return 2 if isinstance(error, Error) else 1
            sys.stdout.flush()
            if not line or self._session.finished:
                break
        return 0

    def _converse(self) -> int:
        print("Type `help` for the commands.")
        self._session.show_place()
        again = ""
        with self._line_editing():
            while not self._session.finished:
                try:
                    line = input(PROMPT).strip() or again
                except KeyboardInterrupt:
                    print()
                    continue
                except EOFError:
                    print()
                    break
                again = ""
                try:
                    again = line if self._obey(line) in _REPEATED else ""
                except (Error, TimeoutError) as error:
                    print(error, file=sys.stderr)
                except KeyboardInterrupt:
                    print("\nInterrupted.")
                    self._session.show_place()
        return 0

    def _obey(self, line: str) -> str | None:
        """Gives the command's full name."""
        name, rest = [*line.split(None, 1), "", ""][:2]
        if not name or name.startswith(("#", ";")):
            return None
        found, rest = manual.find(name), rest.strip()
        options = {}
        if "CONDITION" in found.usage and (clause := re.search(r"(?<!\S)if\b(.*)", rest)):
            rest, options["condition"] = rest[: clause.start()], clause[1].strip()
        words = [rest] if found.whole_line and rest else [a or b for a, b in _WORD.findall(rest)]
        try:
            inspect.signature(found.function).bind(self._session, *words, **options)
        except TypeError:
            raise UsageError(f"usage: {found.names[0]} {found.usage}".strip()) from None
        found.function(self._session, *words, **options)
        return found.names[0]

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
