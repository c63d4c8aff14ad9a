"""Compiles a program's hot Z80 code to native code."""
