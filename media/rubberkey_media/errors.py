"""The one error that reading or writing a format raises."""


class MediaError(Exception):
    """One line that gives the cause. The caller knows the file's name and adds it."""
