"""Disks: the plain value, a reader and writer for each format, and the two file systems."""
