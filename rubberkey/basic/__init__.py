"""The BASIC in a machine or a file, and the ROM's syntax check."""
