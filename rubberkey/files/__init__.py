"""Opens what a user names, and writes files whole or not at all."""
