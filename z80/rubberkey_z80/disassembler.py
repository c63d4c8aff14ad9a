"""Machine code as text that pasmo assembles. An instruction is whatever the CPU does in one step."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

LONGEST = 5  # bytes: LD (nn),BC after a prefix that does nothing

_REGISTERS = ("B", "C", "D", "E", "H", "L", "(HL)", "A")
_CONDITIONS = ("NZ", "Z", "NC", "C", "PO", "PE", "P", "M")
_OPERATIONS = ("ADD A,", "ADC A,", "SUB ", "SBC A,", "AND ", "XOR ", "OR ", "CP ")
_SHIFTS = ("RLC", "RRC", "RL", "RR", "SLA", "SRA", "SLL", "SRL")
_ON_A = ("RLCA", "RRCA", "RLA", "RRA", "DAA", "CPL", "SCF", "CCF")
_SPECIAL = ("LD I,A", "LD R,A", "LD A,I", "LD A,R", "RRD", "RLD")
_BLOCKS = (
    ("LDI", "CPI", "INI", "OUTI"),
    ("LDD", "CPD", "IND", "OUTD"),
    ("LDIR", "CPIR", "INIR", "OTIR"),
    ("LDDR", "CPDR", "INDR", "OTDR"),
)
_INDEXES = {0xDD: "IX", 0xFD: "IY"}


class Instruction(NamedTuple):
    """An instruction with its address, its bytes and its text."""

    address: int
    code: bytes
    text: str
    documented: bool  # by Zilog, with these very bytes

    def __str__(self) -> str:
        return f"${self.address:04X}  {self.code.hex(' ').upper():<12} {self.text}"


def disassemble(code: bytes, address: int, names: Mapping[int, str] | None = None) -> Instruction:
    """The instruction that `code` starts with, which must hold all of it. `names` replace addresses."""
    decoder = _Decoder(code, address, names or {})
    text = decoder.decode()
    return Instruction(address, bytes(code[: decoder.length]), text, decoder.documented)


class _Decoder:
    """Operands are functions, since spelling one out is what uses up its bytes."""

    def __init__(self, code: bytes, address: int, names: Mapping[int, str]) -> None:
        self._code, self._address, self._names = code, address, names
        self._index, self._index_used = "HL", False
        self.length, self.documented = 0, True

    def decode(self) -> str:
        op = self._next()
        if op not in _INDEXES:
            return self._unprefixed(op)
        if self._code[1] in _INDEXES:
            return self._data()
        self._index = _INDEXES[op]
        text = self._unprefixed(self._next())
        self.documented &= self._index_used
        return text

    def _unprefixed(self, op: int) -> str:
        if op == 0xCB:
            return self._bits()
        if op == 0xED:
            self._index = "HL"
            return self._extended(self._next())
        y, z = op >> 3 & 7, op & 7
        if op < 0x40:
            return self._first_quarter(y, z)
        if op == 0x76:
            return "HALT"
        if op < 0x80:
            halves = 6 not in (y, z)  # beside (IX+d), H and L are themselves
            return f"LD {self._register(y, halves)},{self._register(z, halves)}"
        return _OPERATIONS[y] + self._register(z) if op < 0xC0 else self._last_quarter(y, z)

    def _first_quarter(self, y: int, z: int) -> str:
        match z:
            case 0 if y < 2:
                return ("NOP", "EX AF,AF'")[y]
            case 0:
                return ("DJNZ ", "JR ", "JR NZ,", "JR Z,", "JR NC,", "JR C,")[y - 2] + self._relative()
            case 1 if y & 1:
                return f"ADD {self._hl()},{self._pair(y)}"
            case 1:
                return f"LD {self._pair(y)},{self._word(lowest_named=0x4000)}"
            case 2:
                memory = f"({self._pair(y) if y < 4 else self._word()})"
                return _load(self._hl() if y >> 1 == 2 else "A", memory, y)
            case 3:
                return f"{'DEC' if y & 1 else 'INC'} {self._pair(y)}"
            case 4 | 5:
                return f"{'DEC' if z & 1 else 'INC'} {self._register(y)}"
            case 6:
                return f"LD {self._register(y)},{self._byte()}"
        return _ON_A[y]

    def _last_quarter(self, y: int, z: int) -> str:
        match z:
            case 0:
                return f"RET {_CONDITIONS[y]}"
            case 1 | 5 if not y & 1:
                return f"{'POP' if z == 1 else 'PUSH'} {'AF' if y == 6 else self._pair(y)}"
            case 2 | 4:
                return f"{'JP' if z == 2 else 'CALL'} {_CONDITIONS[y]},{self._word()}"
            case 6:
                return _OPERATIONS[y] + self._byte()
            case 7:
                return f"RST ${y * 8:02X}"
        singles: dict[int, tuple[str, Callable[[], str]]] = {
            0xC3: ("JP {}", self._word),
            0xC9: ("RET", str),
            0xCD: ("CALL {}", self._word),
            0xD3: ("OUT ({}),A", self._byte),
            0xD9: ("EXX", str),
            0xDB: ("IN A,({})", self._byte),
            0xE3: ("EX (SP),{}", self._hl),
            0xE9: ("JP ({})", self._hl),
            0xEB: ("EX DE,HL", str),
            0xF3: ("DI", str),
            0xF9: ("LD SP,{}", self._hl),
            0xFB: ("EI", str),
        }
        pattern, operand = singles[0xC0 | y << 3 | z]
        return pattern.format(operand())

    def _bits(self) -> str:
        memory = None if self._index == "HL" else self._register(6)  # the displacement comes first
        op = self._next()
        x, y, z = op >> 6, op >> 3 & 7, op & 7
        operand = memory or _REGISTERS[z]
        if memory and z != 6:
            self.documented = False
            operand += "" if x == 1 else f",{_REGISTERS[z]}"  # the result is copied there too
        self.documented &= (x, y) != (0, 6)
        return f"{('BIT', 'RES', 'SET')[x - 1]} {y},{operand}" if x else f"{_SHIFTS[y]} {operand}"

    def _extended(self, op: int) -> str:
        y, z = op >> 3 & 7, op & 7
        if op & 0xE4 == 0xA0:
            return _BLOCKS[y - 4][z]
        if op >> 6 != 1 or op | 8 == 0x7F:
            return self._data()
        pair = ("BC", "DE", "HL", "SP")[y >> 1]
        text, documented = "", True
        match z:
            case 0:
                text, documented = f"IN {'F' if y == 6 else _REGISTERS[y]},(C)", y != 6
            case 1:
                text, documented = f"OUT (C),{'0' if y == 6 else _REGISTERS[y]}", y != 6
            case 2:
                text = f"{'ADC' if y & 1 else 'SBC'} HL,{pair}"
            case 3:
                text, documented = _load(pair, f"({self._word()})", y), pair != "HL"
            case 4:
                text, documented = "NEG", y == 0
            case 5:
                text, documented = "RETI" if y == 1 else "RETN", y < 2
            case 6:
                text, documented = f"IM {max((y & 3) - 1, 0)}", y in (0, 2, 3)
            case 7:
                text = _SPECIAL[y]
        self.documented &= documented
        return text

    def _data(self) -> str:
        """Bytes that only take time."""
        self.documented = False
        return "DEFB " + ",".join(f"${byte:02X}" for byte in self._code[: self.length])

    def _next(self) -> int:
        self.length += 1
        return self._code[self.length - 1]

    def _signed(self) -> int:
        return (self._next() ^ 0x80) - 0x80

    def _byte(self) -> str:
        return f"${self._next():02X}"

    def _word(self, lowest_named: int = 0) -> str:
        """A small number loaded into a pair is more likely a count than an address."""
        value = self._next() | self._next() << 8
        return self._named(value) if value >= lowest_named else f"${value:04X}"

    def _relative(self) -> str:
        return self._named((self._signed() + self._address + self.length) & 0xFFFF)

    def _named(self, address: int) -> str:
        return self._names.get(address) or f"${address:04X}"

    def _hl(self) -> str:
        self._index_used = True
        return self._index

    def _pair(self, y: int) -> str:
        return self._hl() if y >> 1 == 2 else ("BC", "DE", "", "SP")[y >> 1]

    def _register(self, number: int, halves: bool = True) -> str:
        if self._index != "HL" and number == 6:
            offset = self._signed()
            return f"({self._hl()}{'-' if offset < 0 else '+'}${abs(offset):02X})"
        if self._index != "HL" and halves and number in (4, 5):
            self.documented = False
            return self._hl() + _REGISTERS[number]
        return _REGISTERS[number]


def _load(register: str, memory: str, y: int) -> str:
    return f"LD {register},{memory}" if y & 1 else f"LD {memory},{register}"
