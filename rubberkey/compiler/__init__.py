"""Turns the plain Python of z80/, ula/ and core/ into cached native code.

numba types and lowers each function, LLVM joins and optimises them, and the object file goes into
the user's cache. That happens in a process of its own: later starts load the file without numba.
"""
