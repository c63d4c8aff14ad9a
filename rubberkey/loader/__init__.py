"""From a file to a started program. Every front end starts one through `start`."""

from rubberkey.loader.chooser import Choice, choose
from rubberkey.loader.options import LoadOptions
from rubberkey.loader.starting import Started, start

__all__ = ["Choice", "LoadOptions", "Started", "choose", "start"]
