"""Files to plain values and back: tapes, snapshots, still screens and BASIC listings."""
