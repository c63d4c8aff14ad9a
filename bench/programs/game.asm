; Never waits: moves 24 sprites by XOR, scrolls a band of the screen and copies attributes to it.
        LD SP,$BF00
        LD HL,0
        LD DE,$9000
        LD BC,96
        LDIR
        EI
frame:  LD IX,$9000
        LD B,24
each:   PUSH BC
        CALL sprite
        INC (IX+0)
        LD A,(IX+1)
        ADD A,(IX+2)
        AND 127
        LD (IX+1),A
        CALL sprite
        LD DE,4
        ADD IX,DE
        POP BC
        DJNZ each
        LD HL,$51FF
        LD C,16
line:   LD B,32
        LD A,R
        RRA
cell:   RL (HL)
        DEC HL
        DJNZ cell
        DEC C
        JR NZ,line
        LD HL,($9000)
        LD H,16
        LD DE,$5A00
        LD BC,256
        LDIR
        JR frame
sprite: LD A,(IX+1)
        AND 127
        LD B,A
        AND 7
        OR $40
        LD H,A
        LD A,B
        RRA
        RRA
        RRA
        AND 8
        OR H
        LD H,A
        LD A,B
        RLA
        RLA
        AND $E0
        LD L,A
        LD A,(IX+0)
        AND 31
        OR L
        LD L,A
        LD DE,$3E08
        LD B,16
row:    LD A,(DE)
        XOR (HL)
        LD (HL),A
        INC DE
        CALL down
        DJNZ row
        RET
down:   INC H
        LD A,H
        AND 7
        RET NZ
        LD A,L
        ADD A,32
        LD L,A
        RET C
        LD A,H
        SUB 8
        LD H,A
        RET
