"""Runs a whole collection: `finding` lists it, `local` or `cluster` shares it out to `examining`, and
`results` and `gallery` keep what comes back. Only the first and the last two touch the disk."""
