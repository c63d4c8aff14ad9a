"""The Z80 and its disassembler. Knows no Spectrum."""
