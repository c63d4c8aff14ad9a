; The frame of each CP/M workload: call `work` for a result in HL, print it, and go round again.
again:  CALL work
        PUSH HL
        LD A,H
        CALL byte
        POP HL
        LD A,L
        CALL byte
        LD A,10
        CALL char
        JR again
byte:   PUSH AF
        RRCA
        RRCA
        RRCA
        RRCA
        CALL digit
        POP AF
digit:  AND 15
        ADD A,65
char:   LD E,A
        LD C,2
        JP 5
