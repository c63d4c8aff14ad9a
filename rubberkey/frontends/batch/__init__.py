"""Runs a whole collection of programs: `collection` lists it, `pool` or `cluster` shares it out to
`worker`, and `results` and `gallery` keep what comes back. Only the first and the last two touch the disk."""
