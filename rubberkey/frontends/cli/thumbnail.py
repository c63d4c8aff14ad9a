"""Makes a thumbnail for the window's library, the same picture that `rubberkey batch` would take."""

from pathlib import Path

from rubberkey.errors import Error, blaming
from rubberkey_media.messages import printable


def make_thumbnail(source: str) -> bytes:
    """A PNG of the program once it has started. Of a zip, its first program's."""
    from rubberkey.frontends.batch.collection import Collection
    from rubberkey.frontends.batch.jobs import BatchOptions, Job
    from rubberkey.frontends.batch.worker import examine
    from rubberkey.player.library import file_holding

    file = file_holding(source) or source
    for found in Collection([file], excluded=Path(file)):
        if file == source or Path(found.path).is_relative_to(source):
            shelf, name, path_of = found.place
            if shelf.glance(name).is_data and (first := shelf.program_of(name)):
                raise Error(f"a further side of {printable(Path(path_of(first)).name)}")
            with blaming(Path(source).name):
                result = examine(
                    Job(found.path, "", found.read(), BatchOptions(), sides=shelf.tapes_of(name))
                )
            if ".png" not in result.files:
                raise Error(result.cause)
            return result.files[".png"]
    raise Error("no such file in the zip")
