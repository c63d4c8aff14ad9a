"""A batch's gallery, index.html. Names and screen text come from strangers' files, so all are escaped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from rubberkey.engine.status import ANIMATION, PROGRAM_STATUSES
from rubberkey.frontends.batch.jobs import STATUSES
from rubberkey_media.messages import plural, printable
from rubberkey_ula.models import MODELS

DATA_SIDE, _NO_PICTURE, _UNSORTED = "side of data", "no picture", "unsorted"


def shown_by(row: dict[str, Any]) -> str:
    """What the gallery files a row under. Older rows have a picture, and do not say what it shows."""
    if row.get("side_of") and row["status"] == "ok" and not row["files"]:
        return DATA_SIDE
    return (
        row["shows"] if row.get("shows") in PROGRAM_STATUSES else _UNSORTED if row["files"] else _NO_PICTURE
    )


def page(rows: Iterable[dict[str, Any]], statuses: Counter[str], shows: Counter[str]) -> Iterator[str]:
    """The page's HTML in pieces, so that no collection is too large."""
    top, bottom = files(__package__).joinpath("gallery.html").read_text("utf-8").split("{cards}")
    filters = _boxes("Shows", (*PROGRAM_STATUSES, DATA_SIDE, _UNSORTED, _NO_PICTURE), shows)
    filters += _boxes("Status", STATUSES, statuses)
    yield top.replace("{title}", plural(statuses.total(), "program")).replace("{filters}", filters)
    yield from map(_card, rows)
    yield bottom


def _boxes(title: str, names: Iterable[str], counts: Counter[str]) -> str:
    labels = "".join(
        f'<label data-kind="{name}"><input type="checkbox" value="{name}" checked> '
        f"{counts[name]:,} {name}</label>"
        for name in names
        if counts[name]
    )
    return f'<div role="group" aria-label="{title}"><small>{title}</small>{labels}</div>'


def _card(row: dict[str, Any]) -> str:
    links = {name.rpartition(".")[2]: quote(name) for name in row["files"]}
    folder, slash, name = printable(row["path"]).rpartition("/")
    path = f"<small>{escape(folder + slash)}</small>{escape(name)}"
    status, shows = row["status"], shown_by(row)
    kinds = [shows if shows in (*PROGRAM_STATUSES, DATA_SIDE) else status]
    is_healthy = shows == ANIMATION and status == "timeout"  # it is not meant to settle
    if shows in PROGRAM_STATUSES and status != "ok" and not is_healthy:
        kinds.append(status)
    facts = [f'<b data-kind="{kind}">{kind}</b>' for kind in kinds]
    picture = quote(row["animation"]) if row.get("animation") else links.get("png")
    known = {key: printable(str(row.get(key) or "")) for key in ("title", "publisher", "year")}
    known["model"] = MODELS[row["model"]].title if row["model"] in MODELS else row["model"] or ""
    if known["model"]:
        facts.append(escape(known["model"]))
    if "bas" in links:
        facts.append(f'<a href="{links["bas"]}">listing</a>')
    parts = [
        f'<a href="{links["png"]}"><img src="{picture}" alt="The screen" loading="lazy"></a>'
        if "png" in links
        else '<div class="blank"></div>',
        f"<h2><bdi>{escape(known['title'])}</bdi></h2>" if known["title"] else f"<h2>{path}</h2>",
    ]
    if credits := [f"<bdi>{escape(known[key])}</bdi>" for key in ("publisher", "year") if known[key]]:
        parts.append(f"<p>{', '.join(credits)}</p>")
    if known["title"]:
        parts.append(f"<p>{path}</p>")
    parts.append(f"<p>{' · '.join(facts)}</p>")
    if row.get("side_of"):
        parts.append(f"<p>A further side of {escape(printable(row['side_of']))}</p>")
    if row.get("started"):
        parts.append(f"<p><small>{escape(row['started'])}</small></p>")
    if not is_healthy and (outcome := row["cause"] or row["report"]):
        parts.append(f"<p>{escape(outcome)}</p>")
    parts += [f'<p class="warning">{escape(warning)}</p>' for warning in row["warnings"]]
    if text := (row["text"] or "").strip("\n"):
        parts.append(f"<details><summary>Screen text</summary><pre>{escape(text)}</pre></details>")
    known["title"] = known["title"] or name
    keys = "".join(f' data-{key}="{escape(value)}"' for key, value in known.items())
    return f'<article data-status="{status}" data-shows="{shows}"{keys}>{"".join(parts)}</article>\n'
