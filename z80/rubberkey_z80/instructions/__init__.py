"""One function for each instruction family: `family(cpu, op, index)`, called after the opcode fetch.

The opcode's bit fields are those of z80/decode.py, and `index` is HL, IX or IY.
"""
