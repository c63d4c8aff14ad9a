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
_STEPPED = re.compile(r"\s*(?:@[^\s:]+:\s*)?([0-9]{1,9}) *\+ *([0-9]{1,9})(?![0-9])\s*(.*)")


def sets_step(text: str) -> re.Match[str] | None:
    """The number, step and statement of a row such as `8000+5 DATA 1`."""
    found = _STEPPED.match(text)
    return found if found and starts_with_command(found[3]) else None


def is_labelled(rows: list[Row]) -> bool:
    """Whether nearly every row is a statement or a label, and line numbers are the exception."""
    has_steps = any(sets_step(row.text) for row in rows)
    has_signs = has_steps or any(LABEL.match(row.text) for row in rows)
    if (not rows or is_numbered_line(rows[0].text)) and not has_signs:
        return False
    texts = [row.text.strip() for row in joined_at_backslashes(rows) if not row.text.lstrip().startswith("#")]
    numbered = [index for index, text in enumerate(texts) if is_numbered_line(text) or sets_step(text)]
    statements = sum(bool(LABEL.match(text)) or starts_with_command(text, whole=True) for text in texts)
    if statements + len(numbered) <= 0.9 * len(texts):
        return False
    if has_steps or not numbered:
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
    """Number a labelled listing. Each line is a step on from the last, unless it has a number of its own."""
    lines: list[Line] = []
    labels: dict[str, int] = {}  # the index of each one's line
    step = _STEP
    for place, last, text in rows:
        number = lines[-1].number + step if lines else _FIRST
        if label := LABEL.match(text):
            if label[1] in labels:
                refuse(place, f"the label @{label[1]} is defined twice")
            labels[label[1]], text = len(lines), label[2]
        if stepped := sets_step(text):
            text, step = f"{stepped[1]} {stepped[3]}", int(stepped[2]) or step
            if not int(stepped[2]):
                refuse(place, "the step between lines cannot be 0")
        if (stepped or is_numbered_line(text)) and (own := NUMBERED.match(text)):
            number, text = int(own[1]), own[2]
            if lines and number <= lines[-1].number:
                refuse(place, f"it cannot be line {number}, as the lines above reach {lines[-1].number}")
        if text:
            lines.append(Line(place, last, number, text))
    numbers = [line.number for line in lines] + [lines[-1].number + step if lines else _FIRST]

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
