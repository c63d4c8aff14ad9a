"""The Debug Adapter Protocol's messages, on a pair of streams."""

from __future__ import annotations

import json
import os
import re
import threading
from itertools import count
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from rubberkey.errors import UsageError

Value = TypeVar("Value")
Body = dict[str, Any]

_LENGTH = re.compile(rb"Content-Length: *(\d{1,20})\s*$", re.I)
_LONGEST_HEADER, _LONGEST_MESSAGE = 1000, 1 << 24
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}
_REQUIRED: Any = object()


class Arguments:
    """An object from the client, whose fields are checked as they are asked for."""

    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise UsageError(f"expected an object, not {json.dumps(fields)[:40]}")
        self.fields = fields

    def get(self, name: str, kind: type[Value], default: Value = _REQUIRED) -> Value:
        if (value := self.fields.get(name)) is None:
            if default is _REQUIRED:
                raise UsageError(f"{name} is missing")
            return default
        if type(value) is not kind:
            raise UsageError(f"{name} must be {_KINDS[kind]}, not {json.dumps(value)[:40]}")
        return value

    def path(self, name: str, default: str = _REQUIRED) -> str:
        """A file's name, which may be given as a file: URI."""
        text = self.get(name, str, default)
        try:
            if text.lower().startswith("file:/"):
                text = _path_of(text)
            if b"\0" not in os.fsencode(text):
                return text
        except (ValueError, OSError):
            pass
        raise UsageError(f"{name} is not a file name: {json.dumps(text)[:80]}")

    def each(self, name: str) -> list[Arguments]:
        return [Arguments(item) for item in self.get(name, list, [])]


def _path_of(uri: str) -> str:
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    _, host, path, *_ = urlsplit(uri)
    if host.lower() in ("", "localhost"):
        return url2pathname(re.sub("(?i)^/([a-z])%3A", r"/\1:", path))  # VS Code escapes a drive's colon
    return os.sep * 2 + host + url2pathname(path)


class Connection:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.received: SimpleQueue[bytes | None] = SimpleQueue()  # None at the end
        self._incoming, self._outgoing, self._numbers = incoming, outgoing, count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        """Queue each message. After anything that is no message, take up again at the next header."""
        length = None
        try:
            while row := self._incoming.readline(_LONGEST_HEADER):
                if found := _LENGTH.search(row):
                    length = int(found[1])
                elif not row.strip():
                    is_sound = length is not None and length <= _LONGEST_MESSAGE
                    self.received.put(self._incoming.read(length or 0) if is_sound else b"")
                    length = None
        finally:
            self.received.put(None)

    def send(self, kind: str, **fields: Any) -> None:
        data = json.dumps({"seq": next(self._numbers), "type": kind, **fields}).encode()
        try:
            self._outgoing.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            self._outgoing.flush()
        except OSError:  # the editor has gone
            self.received.put(None)
