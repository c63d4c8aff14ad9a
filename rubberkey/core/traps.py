"""The places in Sinclair's ROMs where the machine takes notice."""

# Each is a bit, and a reason for a run to end.
DEADLINE, LOAD, SAVE, STATEMENT, REPORT = 0, 1, 2, 4, 8
PRINT = 16  # ends a run only when the core has no room for more text

LOAD_AT = 0x056B  # RET NZ in LD-BYTES, which loaders that enter part-way also pass
SAVE_AT = 0x04D0  # EX AF,AF' in SA-BYTES
STATEMENT_AT, STATEMENT_AT_128 = 0x1B43, 0x17DC  # LD A,C, before a statement's command is looked up
REPORT_AT, REPORT_AT_128 = 0x1368, 0x03C1  # INC A, once a report is on the screen
GLYPH_AT, SCROLL_AT = 0x0B7F, 0x0C59  # LD A,C in PR-ALL, and RET NZ in PO-SCR
# The core has these addresses as fields, since other ROMs have them elsewhere.
LANDMARKS = (
    *("load_at", "save_at", "statement_at", "report_at"),
    *("glyph_at", "scroll_at", "enter_return", "echo_handler"),
)
LOAD_TO_RET, SAVE_TO_RET = 0x77, 0x6E  # from the trap to its routine's last instruction
RET_NZ, EX_AF, LD_A_C, INC_A = 0xC0, 0x08, 0x79, 0x3C

# In `known_routines`, these mark the statement and report traps of a BASIC other than the 48K's.
OF_128_BASIC = 2
PRINTS = 64  # and this a ROM that has the traps of printing

ERR_NR, FLAGS, PPC, SUBPPC = 0x5C3A, 0x5C3B, 0x5C45, 0x5C47
RUNNING = 0x80  # in FLAGS; clear while syntax is checked
