"""`rubberkey dap`: the Debug Adapter Protocol on standard input and output."""

import argparse
import os
from contextlib import suppress
from typing import NoReturn

from rubberkey.api.spectrum import Spectrum
from rubberkey.errors import UsageError
from rubberkey.frontends.cli import debug
from rubberkey.frontends.dap.adapter import Adapter
from rubberkey.frontends.dap.protocol import Connection


class _LaunchParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message.removeprefix("argument --"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An editor starts this, and names the program in its launch request."


def _start(words: list[str]) -> Spectrum:
    debug.configure(parser := _LaunchParser())
    return debug.start(parser.parse_args(words))


def execute(args: argparse.Namespace) -> int:
    # The input stays open for the thread that waits on it. What libraries print goes to standard error.
    with suppress(BrokenPipeError), open(os.dup(1), "wb") as outgoing:
        os.dup2(2, 1)
        Adapter(Connection(open(os.dup(0), "rb"), outgoing), _start).serve()  # noqa: SIM115
    return 0
