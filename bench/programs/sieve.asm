; Counts the primes below 16384, 20 times.
work:   LD A,20
pass:   EX AF,AF'
        LD HL,$4000
        LD DE,$4001
        LD BC,$3FFF
        LD (HL),1
        LDIR
        LD BC,0
        LD DE,2
try:    LD HL,$4000
        ADD HL,DE
        LD A,(HL)
        OR A
        JR Z,next
        INC BC
strike: ADD HL,DE
        BIT 7,H
        JR NZ,next
        LD (HL),0
        JR strike
next:   INC DE
        BIT 6,D
        JR Z,try
        EX AF,AF'
        DEC A
        JR NZ,pass
        LD H,B
        LD L,C
        RET
