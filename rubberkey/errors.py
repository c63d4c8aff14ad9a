"""The public error and warning, and the one place where the parts' own errors become them."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rubberkey_media.errors import MediaError
from rubberkey_media.messages import printable
from rubberkey_roms import RomError


class Error(Exception):
    """The base of all Rubberkey's errors, raised for bad input or a program that has failed.

    The message's first line names the file, if there is one, and the cause. The error for a bad argument is
    also a `ValueError`, and a `TypeError` too where the type is at fault.
    """

    __module__ = "rubberkey"
    exit_status = 2

    def __init__(self, message: object = "", *more: object) -> None:
        super().__init__(printable(message) if isinstance(message, str) else message, *more)


class UsageError(Error, ValueError):
    """An argument that cannot be right, such as an unknown key name."""


class WrongType(UsageError, TypeError):
    """An argument of a type that cannot be right."""


class Failure(Error):
    """The input was sound, but the program did not do what it should. A command's status is then 1."""

    exit_status = 1

    def __init__(self, message: str = "") -> None:
        """The message may go on, after its first line, to show the screen."""
        Exception.__init__(self, "\n".join(map(printable, message.split("\n"))))


class Timeout(Failure, TimeoutError):
    """A wait or call has run out of time. It is an `Error` and a `TimeoutError`."""

    __module__ = "rubberkey"


class MediaWarning(UserWarning):
    """A warning that a file is damaged but usable, or that a format cannot hold all that is saved in it."""

    __module__ = "rubberkey"


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Turn a failure to read or write the file called `name` into an `Error`."""
    try:
        yield
    except Timeout:  # which is an OSError too
        raise
    except MediaError as error:
        raise Error(f"{name}: {error}") from None
    except RomError as error:
        raise Error(str(error)) from None
    except OSError as error:
        raise Error(f"{name}: {error.strerror or error}") from None
    except MemoryError:
        raise Error(f"{name}: there is not enough memory for it") from None


def warn(name: object, messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(printable(f"{name}: {message}"), MediaWarning, stacklevel=3)
