"""sjasmplus's listing. It has no column for the bank, so the directives that choose one are followed."""

import re

from rubberkey_media.labels.equates import NUMBER, number_in
from rubberkey_media.labels.table import IN_MACRO, KEYWORDS, Comment, Label, SourceLine, SymbolTable

_ROW = re.compile(
    r" *(?P<line>\d{1,9})[+ ]+(?P<address>[0-9A-F]{4})(?: (?P<code>.{0,12})(?P<mark>.?)(?P<text>.*))?"
)
_STATEMENT = re.compile(
    r"(?:(?P<label>!?@?\.?\w[\w.!?#@]*)(?:\+(?P<offset>[\d*]))?)?:?\s*\.?(?P<word>\w+|=)?\s*(?P<rest>[^;]*)"
)
_TEXT_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|(?<!\w)'[^']*'|(?P<comment>(?:;|//).*)""")
_FROM_HERE = re.compile(r"\$\s*(?:(?P<sign>[-+])\s*(?P<distance>\w+))?")
_VALUE = re.compile(r"0x(?P<hex>[0-9A-F]{1,8}) [X ] (?P<name>\S+)")  # in the table that --lstlab adds
_DATA = re.compile(
    r"d[bcdghmswz]|def[bdghmsw]|d24|abyte[cz]?|byte|word|dword|block|hex|inc\w+|insert|align", re.I
)
_FIRST_BANKS = (None, 5, 2, 0)


def read(rows: list[str]) -> SymbolTable:
    values = {found["name"]: int(found["hex"], 16) for found in map(_VALUE.fullmatch, rows) if found}
    reader = _Reader({name: value for name, value in values.items() if not IN_MACRO.match(name)})
    for row in rows:
        if row.startswith("# file opened: "):
            reader.files.append(row.partition(": ")[2])
        elif row.startswith("# file closed: "):
            del reader.files[-1:]
        elif (found := _ROW.fullmatch(row)) and found["text"] and "~" not in found["code"]:
            reader.take(int(found["line"]), int(found["address"], 16), found)
    known = {label.name for label in reader.table.labels}
    for name in sorted(reader.values.keys() - known):  # the fields of structures
        owner = next((each for each in reader.structures if name.startswith(f"{each.name}.")), None)
        reader.table.labels.append(Label(name, reader.values[name], not owner, owner and owner.bank))
    return reader.table


class _Reader:
    def __init__(self, values: dict[str, int]) -> None:
        self.table, self.values = SymbolTable(has_assertions=True), values
        self.files: list[str] = []
        self.structures: list[Label] = []
        self._kinds_of_structure: set[str] = set()
        self._modules: list[str] = []
        self._banks: list[int | None] = [None] * 4
        self._has_banks, self._slot, self._routine, self._caller = False, 3, "", 0

    def take(self, line: int, address: int, row: re.Match[str]) -> None:
        found = _STATEMENT.match(row["text"])
        assert found  # every part is optional
        word, rest, bank = (found["word"] or "").lower(), found["rest"].strip(), self._banks[address >> 14]
        in_macro = row["mark"] == ">"
        self._caller = self._caller if in_macro else line
        text, offset = found["label"], found["offset"] or "0"
        if text and not (text[0].isdigit() or word == "macro" or (in_macro and text.startswith("."))):
            ahead = _operand_offset(row["code"]) if offset == "*" else int(offset)
            self._define(text, word, rest, Label("", address + ahead, bank=bank, local=bool(ahead)))
        if self.files and any(keyword in row["text"] for keyword in KEYWORDS):
            comments = filter(None, (each["comment"] for each in _TEXT_OR_COMMENT.finditer(row["text"])))
            self.table.comments += [Comment(self.files[-1], self._caller, address, bank, c) for c in comments]
        if not row["code"].strip():
            self._obey(word, rest)
        elif self.files and not (_DATA.fullmatch(word) or word in self._kinds_of_structure):
            self.table.lines.append(SourceLine(self.files[-1], self._caller, address, bank))

    def _define(self, text: str, word: str, rest: str, label: Label) -> None:
        bare = text.lstrip("!@")  # in a macro, @.name is a local label of the routine that uses it
        if is_local := bare.startswith("."):
            name = self._routine + bare
        else:
            name = bare if text.startswith(("@", "!@")) else ".".join([*self._modules, bare])
            self._routine = self._routine if text.startswith("!") else name
        if word not in ("equ", "defl", "="):
            self.table.labels.append(label._replace(name=name, local=is_local or label.local))
            self.structures += self.table.labels[-1:] if word in self._kinds_of_structure else []
        elif (value := self.values.get(name, self._equated(rest, label.value))) is not None:
            self.values[name] = value
            self.table.labels.append(Label(name, value, True))

    def _obey(self, word: str, rest: str) -> None:
        arguments = [self._number(part.strip()) for part in rest.split(",")]
        first, second = [*arguments, None][:2]
        if word == "device":
            self._has_banks = bool(re.match(r"(?i)ZXSPECTRUM(?!48$|NEXT$)", rest))
            self._banks = list(_FIRST_BANKS) if self._has_banks else [None] * 4
        elif word == "module":
            self._modules.append(rest)
        elif word in ("endmodule", "endmod"):
            del self._modules[-1:]
        elif word == "struct":
            self._kinds_of_structure.add(rest.partition(",")[0].strip().lower())
        elif word == "slot" and first is not None:
            self._slot = _slot(first)
        elif word == "page" and self._has_banks:
            self._banks[self._slot] = first
        elif word in ("org", "mmu") and self._has_banks and len(arguments) > 1:
            if first is None:  # a range of slots, or a sum: no bank is better than a wrong one
                self._banks = [None] * 4
            else:
                self._banks[_slot(first) if word == "mmu" else first >> 14 & 3] = second

    def _equated(self, text: str, here: int) -> int | None:
        """The value of an EQU. `$+1` is the older way to label an operand."""
        if not (found := _FROM_HERE.fullmatch(text)):
            return self._number(text)
        distance = self._number(found["distance"] or "0")
        return None if distance is None else here + (-distance if found["sign"] == "-" else distance)

    def _number(self, text: str) -> int | None:
        found = re.fullmatch(NUMBER, text, re.I)
        return number_in(found) if found else self.values.get(text)


def _operand_offset(code: str) -> int:
    """Where `label+*` points: how far into an instruction its immediate operand lies."""
    if code.startswith(("DD 36", "FD 36", "ED 91")):  # LD (IX+d),n and the Next's NEXTREG r,n
        return 3
    return 2 if code.startswith(("DD", "FD", "ED")) else 1


def _slot(number_or_address: int) -> int:
    return (number_or_address if number_or_address < 4 else number_or_address >> 14) & 3
