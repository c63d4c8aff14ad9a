"""Runs a batch: finds the programs, gives the workers those not yet done, and sums up."""

import hashlib
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from rubberkey.engine.status import PROGRAM_STATUSES
from rubberkey.errors import Error
from rubberkey.frontends.batch.collection import Collection, Found
from rubberkey.frontends.batch.gallery import DATA_SIDE
from rubberkey.frontends.batch.jobs import STATUSES, BatchOptions, Facts, Job, Result
from rubberkey.frontends.batch.progress import progress_bar
from rubberkey.frontends.batch.results import PREVIEWS, Results, open_results
from rubberkey_media import titles
from rubberkey_media.errors import MediaError
from rubberkey_media.messages import plural, printable

Workers = Callable[[Iterator[Job]], Generator[Result, None, None]]


def run_batch(paths: Sequence[str], folder: Path, settings: BatchOptions, workers: Workers) -> str:
    """Run every program that `folder` has no result for. Gives a summary."""
    collection = Collection(paths, excluded=folder / PREVIEWS)
    total = sum(1 for _ in collection)
    if not total:
        raise Error(f"{', '.join(paths)}: no tape, snapshot, screen or BASIC listing was found there")
    with open_results(folder, settings) as results, progress_bar(total) as progress:
        with closing(workers(_jobs(collection, settings, results, progress))) as finished:
            for result in finished:
                results.add(result)
                progress.update()
        counts, shows = results.counts(), results.counts("shows")
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status])
    notes = [f"{plural(counts.total(), 'program')}: {tally}"]
    if results.skipped:
        notes.append(f"{results.skipped:,} already done")
    if shows[DATA_SIDE]:
        notes.append(f"{plural(shows[DATA_SIDE], 'further side')} with nothing to run")
    if collection.passed_over:
        notes.append(f"{plural(collection.passed_over, 'other file')} passed over")
    if seen := ", ".join(f"{shows[kind]:,} {kind}" for kind in PROGRAM_STATUSES if shows[kind]):
        notes.append(f"pictures: {seen}")
    return f"{'; '.join(notes)}\n{printable(str(results.gallery))}"


def _jobs(collection: Collection, settings: BatchOptions, results: Results, progress: tqdm) -> Iterator[Job]:
    """The jobs still to do. A file that cannot be read needs no worker, and gets its row here."""
    for found in collection:
        path, read, (shelf, name, _) = found
        if not results.is_new(path):
            progress.total = (progress.total or 0) - 1
            continue
        try:
            data = read()
        except (MediaError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            results.add(Result(path, None, "refused", cause=cause, **titles.in_name(path)._asdict()))
            progress.update()
            continue
        sha256 = hashlib.sha256(data).hexdigest()
        facts = _facts(found)
        if facts.side_of and shelf.glance(name).is_data:  # there is nothing on it to run
            results.add(Result(path, sha256, "ok", **facts._asdict()))
        elif results.has(path, sha256, bool(shelf.others(name)[1])):
            results.amend(path, facts)
            results.skipped += 1
        else:
            is_tape = shelf.glance(name).kind == "tape"
            yield Job(path, sha256, data, settings, facts, shelf.tapes_of(name) if is_tape else ())
            continue
        progress.update()


def _facts(found: Found) -> Facts:
    shelf, name, path_of = found.place
    first = shelf.program_of(name)
    credits = shelf.glance(name).credits.filled_from(titles.in_name(found.path))
    return Facts(*credits, first and path_of(first))
