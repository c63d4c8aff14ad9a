"""Calls a user's Python functions, which are a bare Z80's devices, from compiled code.

It goes straight to Python's C API, since a ctypes callback would take several times as long as the function.
"""

from ctypes import POINTER, Structure, c_int64, c_uint8, sizeof

from rubberkey.compiler.hints import call_native, outlined, rarely
from rubberkey_z80.cpu import Cpu

READS, WRITES, INPUTS, OUTPUTS = range(4)  # the tables of functions
READ_CLAIMED, WRITE_CLAIMED, PROTECTED = 1, 2, 4  # bits in `claims`
IDLE, ASKING, TELLING = range(3)
C_API = (
    *("PyGILState_Ensure", "PyGILState_Release", "PyObject_Vectorcall", "Py_DecRef"),
    *("PyLong_FromLongLong", "PyLong_AsLongLong", "PyErr_Fetch", "PyErr_Clear"),
)
_CPU_SIZE = sizeof(Cpu)
_MOST_WRITES = 4  # in one step


class Write(Structure):
    """One that its function has yet to be told of."""

    _fields_ = (("function", c_int64), ("address", c_int64), ("value", c_int64))


class Link(Structure):
    """What joins one core to its functions. A function is the address of a Python object, or 0."""

    _fields_ = (
        *((name, c_int64) for name in C_API),
        ("cpu", POINTER(Cpu)),  # the core as Python sees it, without the registers that the host holds
        ("cpu_bytes", POINTER(c_uint8)),
        ("refusal", c_int64),  # a function that raises, for an answer that is no byte
        ("arguments_at", c_int64),
        ("arguments", c_int64 * 3),
        ("exception_at", c_int64),
        ("exception", c_int64 * 3),  # its type, value and traceback
        ("activity", c_int64),
        ("failed", c_int64),  # PROTECTED once a function has raised, so that no further write is made
        ("gil_taken_at", c_int64),  # `fetches` then, or 0
        ("gil_state", c_int64),
        *((name, c_int64) for name in ("pc", "t", "fetches")),  # as the instruction began
        ("is_kept", c_int64),
        ("kept", c_uint8 * _CPU_SIZE),  # the CPU before a step that is to be taken back
        ("told", c_int64),
        ("write_count", c_int64),
        ("writes", Write * _MOST_WRITES),
        ("claims", c_uint8 * 0x10000),
        ("functions", c_int64 * 0x10000 * 4),
    )


def _call(link: Link, function: int, count: int) -> int:
    """Call with the first `count` arguments. If it raises, the exception is put by and the result is 0."""
    result = call_native(link.PyObject_Vectorcall, function, link.arguments_at, count, 0)
    if rarely(result == 0):
        at = link.exception_at
        call_native(link.PyErr_Fetch, at, at + 8, at + 16)
        link.failed = PROTECTED
    return result


def _take_gil(link: Link) -> None:
    if link.gil_taken_at == 0:
        link.gil_state = call_native(link.PyGILState_Ensure)
        link.gil_taken_at = link.cpu[0].fetches


def release_gil(link: Link) -> None:
    if link.gil_taken_at:
        link.gil_taken_at = 0
        call_native(link.PyGILState_Release, link.gil_state)


@outlined
def keep_cpu(link: Link) -> None:
    offset = 0
    while offset < _CPU_SIZE and not link.is_kept:
        link.kept[offset] = link.cpu_bytes[offset]
        offset += 1
    link.is_kept = 1


@outlined
def ask(link: Link, table: int, address: int, pairs: int, sp: int) -> int:
    """The byte that a function gives. It sees the CPU as the instruction began; `pairs` is AF, BC, DE, HL."""
    if link.failed:
        return 0xFF
    cpu = link.cpu[0]
    pc, t, fetches = cpu.pc, cpu.t, cpu.fetches
    cpu.pc, cpu.t, cpu.fetches = link.pc, link.t, link.fetches
    cpu.af, cpu.bc, cpu.de = pairs & 0xFFFF, pairs >> 16, pairs >> 32
    cpu.hl, cpu.sp = pairs >> 48, sp
    _take_gil(link)
    link.activity, value = ASKING, 0xFF
    link.arguments[0] = call_native(link.PyLong_FromLongLong, address)
    answer = _call(link, link.functions[table][address], 1)
    if answer:
        value = call_native(link.PyLong_AsLongLong, answer)
        if rarely(value >> 8 != 0):
            call_native(link.PyErr_Clear)
            link.arguments[1], link.arguments[2] = answer, link.functions[table][address]
            _call(link, link.refusal, 3)
        call_native(link.Py_DecRef, answer)
    call_native(link.Py_DecRef, link.arguments[0])
    link.activity = IDLE
    if rarely(link.failed != 0):
        keep_cpu(link)
    cpu.pc, cpu.t, cpu.fetches = pc, t, fetches
    cpu.deadline = 0
    return value & 0xFF


@outlined
def post(link: Link, table: int, address: int, value: int) -> None:
    """Note a write. Its function is told when the instruction is whole, and so may change anything."""
    write = link.writes[link.write_count & _MOST_WRITES - 1]
    write.function, write.address, write.value = link.functions[table][address], address, value
    link.write_count += 1
    link.cpu[0].deadline = 0


@outlined
def finish_step(link: Link) -> None:
    """Take the step back if a read has failed, or else tell the functions of its writes."""
    if rarely(link.failed != 0):
        offset, link.told = 0, link.write_count
        while offset < _CPU_SIZE:
            link.cpu_bytes[offset] = link.kept[offset]
            offset += 1
    link.is_kept = 0
    while link.told != link.write_count and not link.failed:
        write = link.writes[link.told & _MOST_WRITES - 1]
        link.told += 1
        _take_gil(link)
        link.activity = TELLING
        link.arguments[0] = call_native(link.PyLong_FromLongLong, write.address)
        link.arguments[1] = call_native(link.PyLong_FromLongLong, write.value)
        call_native(link.Py_DecRef, _call(link, write.function, 2))
        call_native(link.Py_DecRef, link.arguments[0])
        call_native(link.Py_DecRef, link.arguments[1])
        link.activity = IDLE
