"""The debug adapter (DAP) for editors. adapter.py serves requests, and the rest answer them by topic."""
