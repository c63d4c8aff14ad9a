"""Listings with labels for line numbers, as zmakebas -l takes them."""

import re
from collections.abc import Callable

from rubberkey_media.listing.rows import (
    LABEL,
    NUMBERED,
    Line,
    Row,
    ends_in_string,
    is_numbered_line,
    is_statement,
    joined_at_backslashes,
    starts_with_command,
)

_USE = r'"[^"]*"|\\.|\b(?i:REM)\b.*|@([^\s:]+)'
_FIRST, _STEP = 10, 2


def is_labelled(rows: list[Row]) -> bool:
    """Whether nearly every row is a statement or a label, and line numbers are the exception."""
    if (not rows or is_numbered_line(rows[0].text)) and not any(LABEL.match(row.text) for row in rows):
        return False
    texts = [row.text.strip() for row in joined_at_backslashes(rows) if not row.text.lstrip().startswith("#")]
    numbered = [index for index, text in enumerate(texts) if is_numbered_line(text)]
    statements = sum(bool(LABEL.match(text)) or starts_with_command(text, whole=True) for text in texts)
    if statements + len(numbered) <= 0.9 * len(texts):
        return False
    if not numbered:
        return True
    # Anything above the first number may be a title, and a row below one may be the rest of a wrapped line.
    stand_alone = (
        LABEL.match(text)
        or (is_statement(text) and not ends_in_string(above) and not above.upper().endswith((":", "THEN")))
        for above, text in zip(texts[numbered[0] :], texts[numbered[0] + 1 :], strict=False)
    )
    return (any(map(LABEL.match, texts)) or not _is_title(texts[0])) and any(stand_alone)


def _is_title(text: str) -> bool:
    return not is_statement(text) or text.upper() == "NEW"


def numbered(rows: list[Row], refuse: Callable[[int, str], None]) -> list[Line]:
    """Number a labelled listing. Each line is 2 on from the last, unless it has a number of its own."""
    lines: list[Line] = []
    labels: dict[str, int] = {}  # the index of each one's line
    for place, last, text in rows:
        number = lines[-1].number + _STEP if lines else _FIRST
        if label := LABEL.match(text):
            if label[1] in labels:
                refuse(place, f"the label @{label[1]} is defined twice")
            labels[label[1]], text = len(lines), label[2]
        if is_numbered_line(text) and (own := NUMBERED.match(text)):
            number, text = int(own[1]), own[2]
            if lines and number <= lines[-1].number:
                refuse(place, f"it cannot be line {number}, as the lines above reach {lines[-1].number}")
        if text:
            lines.append(Line(place, last, number, text))
    numbers = [line.number for line in lines] + [lines[-1].number + _STEP if lines else _FIRST]

    def with_numbers(text: str, place: int) -> str:
        """Replace labels. A name may hold any sign, so take the longest defined one that ends a word."""
        parts, done = [], 0
        while use := re.compile(_USE).search(text, done):
            end, meant = use.end(), use[0]
            if written := use[1]:
                ends = [len(written), *(sign.start() for sign in re.finditer(r"\W", written[:80]))]
                name = max((written[:end] for end in ends if written[:end] in labels), key=len, default="")
                if not name:
                    refuse(place, f"the label @{re.split('[,;)]', written)[0]} is not defined")
                end, meant = (use.start(1) + len(name), str(numbers[labels[name]])) if name else (end, "0")
            parts += [text[done : use.start()], meant]
            done = end
        return "".join(parts) + text[done:]

    return [line._replace(text=with_numbers(line.text, line.place)) for line in lines]
