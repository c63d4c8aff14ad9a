10 FOR n=1 TO 1e6: POKE 23692,255: PRINT n;" the quick brown fox jumps": NEXT n
