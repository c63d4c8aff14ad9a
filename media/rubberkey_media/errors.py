"""The one error that reading or writing a format raises."""


class MediaError(Exception):
    """A bad file. The message is one line with the cause; the caller adds the file's name."""
