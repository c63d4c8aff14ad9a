; Takes the place of rounds.asm where a workload must end: calls `work` 50 times.
        LD HL,50
again:  PUSH HL
        CALL work
        POP HL
        DEC HL
        LD A,H
        OR L
        JR NZ,again
        JP 0
