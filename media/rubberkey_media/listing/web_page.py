"""The text that a web page shows."""

import re
from html.parser import HTMLParser

from rubberkey_media.errors import MediaError
from rubberkey_media.listing.rows import is_numbered_line

_NO_BASIC = {"script", "style", "title", "h1", "h2", "h3", "h4", "h5", "h6"}
_LISTINGS = {"pre", "textarea"}
_BREAKS = {"br", "p", "div", "li", "tr", "hr", "table", "blockquote", *_LISTINGS, *_NO_BASIC}
# A page that was written by hand may leave BASIC's own < as it is. A real tag ends before the next begins.
_LESS_THAN = re.compile(r'(?i)<(?=[^<>"\n!]{1,80}\s(?:THEN|AND|OR)\s|(?!!--)[^<>]*+(?!>))')


def rows_shown(page: str) -> list[str]:
    """A page's rows without their tags. If it has BASIC in a <pre>, the prose round that is left out."""
    page = _LESS_THAN.sub("&lt;", page)
    rows = _Reader(page, only_listings=True).rows
    return rows if any(map(is_numbered_line, rows)) else _Reader(page, only_listings=False).rows


class _Reader(HTMLParser):
    def __init__(self, page: str, only_listings: bool) -> None:
        super().__init__()
        self._only_listings = only_listings
        self._parts: list[list[str]] = [[]]  # of each row
        self._is_hidden = self._in_listing = self._is_row_over = False
        try:
            self.feed(page)
            self.close()
        except (AssertionError, ValueError):  # as the parser says of a broken <![ or a huge &#
            raise MediaError("this is a web page that cannot be read; save its listing as text") from None
        self.rows = ["".join(parts) for parts in self._parts]

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, opens=False)

    def _pass(self, tag: str, opens: bool) -> None:
        self._is_row_over |= tag in _BREAKS
        if tag in _NO_BASIC:
            self._is_hidden = opens
        elif tag in _LISTINGS:
            self._in_listing = opens

    def handle_data(self, data: str) -> None:
        if self._is_hidden or (self._only_listings and not self._in_listing):
            return
        self._parts += [[] for _ in range(self.getpos()[0] - len(self._parts))]
        first, *others = data.split("\n")
        if self._is_row_over and first.strip() and self._parts[-1]:
            self._parts.append([])
        self._is_row_over &= not (others or first.strip())
        self._parts[-1] += [first] if first else []
        self._parts += [[row] if row else [] for row in others]
