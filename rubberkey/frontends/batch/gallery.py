"""index.html. Names and screen text come from strangers' files, so every one is escaped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from rubberkey.frontends.batch.jobs import STATUSES
from rubberkey_media.wording import plural, printable


def page(rows: Iterable[dict[str, Any]], counts: Counter[str]) -> Iterator[str]:
    """In pieces, so that no collection is too large."""
    top, bottom = files(__package__).joinpath("gallery.html").read_text("utf-8").split("{cards}")
    boxes = "".join(
        f'<label class="{status}"><input type="checkbox" value="{status}" checked> '
        f"{counts[status]:,} {status}</label>"
        for status in STATUSES
        if counts[status]
    )
    yield top.replace("{title}", plural(counts.total(), "program")).replace("{statuses}", boxes)
    yield from map(_card, rows)
    yield bottom


def _card(row: dict[str, Any]) -> str:
    links = {name.rpartition(".")[2]: quote(name) for name in row["files"]}
    folder, slash, name = printable(row["path"]).rpartition("/")
    facts = [f"<b>{row['status']}</b>"]
    if row["model"]:
        facts.append(escape(row["model"].upper()))
    if "bas" in links:
        facts.append(f'<a href="{links["bas"]}">listing</a>')
    parts = [
        f'<a href="{links["png"]}"><img src="{links["png"]}" alt="The screen" loading="lazy"></a>'
        if "png" in links
        else '<div class="blank"></div>',
        f"<h2><small>{escape(folder + slash)}</small>{escape(name)}</h2>",
        f"<p>{' · '.join(facts)}</p>",
    ]
    if outcome := row["cause"] or row["report"]:
        parts.append(f"<p>{escape(outcome)}</p>")
    parts += [f'<p class="warning">{escape(warning)}</p>' for warning in row["warnings"]]
    if text := (row["text"] or "").strip("\n"):
        parts.append(f"<details><summary>Screen text</summary><pre>{escape(text)}</pre></details>")
    return f'<article class="{row["status"]}">{"".join(parts)}</article>\n'
