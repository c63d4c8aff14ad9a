import pytest

from rubberkey_z80.disassembler import LONGEST, disassemble
from tests.rig import rig, start, step
from tests.rubberkey.debug.assembly import assemble
from tests.z80.differential import OPCODES

# Also the prefixes before another prefix.
EVERY = [*OPCODES, *((a, b) for a in (0xDD, 0xFD) for b in (0xDD, 0xFD))]
EVERY += [(0xDD, 0xED, op) for op in range(256)]


def code_of(opcode, operand):
    return bytes(operand if byte is None else byte for byte in (*opcode, None, 0x91, 0, 0))


@pytest.mark.parametrize("operand", [0x00, 0x7F, 0x80, 0xFE])
def test_pasmo_reassembles_the_documented_instructions(operand):
    address, source, expected = 0x8000, ["org $8000"], b""
    for opcode in EVERY:
        instruction = disassemble(code_of(opcode, operand), address)
        if instruction.documented:
            source.append(instruction.text)
            expected += instruction.code
            address += len(instruction.code)
    # Zilog's manual: 252 plain, 248 after CB, 56 after ED, and 39 + 31 for each of IX and IY.
    assert len(source) - 1 == 252 + 248 + 56 + 2 * (39 + 31)
    assert assemble("".join(f" {line}\n" for line in source))[0] == expected


def test_every_length_is_what_the_cpu_takes():
    zx = rig("00")
    for opcode in EVERY:
        code = code_of(opcode, 0)
        instruction = disassemble(code, 0x8000)
        assert len(instruction.code) <= LONGEST
        start(zx, code.hex(), bc=0x0101 if "R" in instruction.text[3:4] else 0, hl=0x9000, de=0x9100)
        if instruction.text[:4] in ("LDIR", "LDDR", "CPIR", "CPDR"):
            zx.registers.bc = 1
        if not instruction.text.startswith(("JP", "CALL", "RET", "RST")):
            step(zx)
            assert zx.registers.pc - 0x8000 == len(instruction.code), instruction


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("cb 30", "SLL B"),
        ("dd 65", "LD IXH,IXL"),
        ("fd cb fe 00", "RLC (IY-$02),B"),
        ("dd cb 01 41", "BIT 0,(IX+$01)"),
        ("ed 70", "IN F,(C)"),
        ("ed 71", "OUT (C),0"),
        ("ed 4c", "NEG"),
        ("ed 63 34 12", "LD ($1234),HL"),
        ("ed 00", "DEFB $ED,$00"),
        ("dd c3 34 12", "JP $1234"),
    ],
)
def test_undocumented(code, text):
    instruction = disassemble(bytes.fromhex(code) + bytes(4), 0)
    assert (instruction.code.hex(" "), instruction.text, instruction.documented) == (code, text, False)


def test_names_and_the_wrap_of_a_relative_jump():
    names = {0xFFFE: "top", 5: "five"}
    texts = [
        disassemble(bytes.fromhex(code), 0, names).text for code in ("18fc", "21feff", "210500", "cd0500")
    ]
    assert texts == ["JR top", "LD HL,top", "LD HL,$0005", "CALL five"]
