"""Takes a listing out of what it was saved in: a web page's tags, or a terminal's colour codes."""

import re

from rubberkey_media.decoding import decoded, split_rows

_COLOUR_CODE = (
    r"\x1b(?:\[[0-9;:]*[mK]|\(B)"  # and the two that tools send with it, to reset the row and the font
)
_PAGE = re.compile(r"(?i)[\s\ufeff]*<(?:!doctype|\?xml|!--|(?:html|head|body|meta|pre|code|div|p)[\s>])")


def text_of(data: bytes) -> str:
    """A listing's text. Colour codes go first, as a file with many would not pass for text."""
    return decoded(re.sub(_COLOUR_CODE.encode(), b"", data))


def is_web_page(text: str) -> bool:
    return bool(_PAGE.match(text))


def plain_rows(text: str) -> list[str]:
    """The rows as a reader would see them, each in its place in the file as far as may be."""
    rows = split_rows(re.sub(_COLOUR_CODE, "", text))
    if is_web_page(text):
        from rubberkey_media.listing.web_page import rows_shown

        return rows_shown("\n".join(rows))
    return rows
