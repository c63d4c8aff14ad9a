"""The Python side of one Spectrum: options, ROM traps, tape, disk, snapshots, picture and sound."""
