"""The buses and run loops. Like z80/ and ula/, this is plain Python that rubberkey/compiler makes native."""
