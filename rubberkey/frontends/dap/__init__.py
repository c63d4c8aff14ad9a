"""`rubberkey dap`. adapter.py serves the requests, and the other modules answer them by topic."""
