; Fills 256 bytes from a shift register, bubble-sorts them through IX and takes their CRC, 12 times.
work:   LD A,12
pass:   PUSH AF
        LD HL,($5000)
        INC HL
        LD DE,$4000
fill:   LD B,8
shift:  ADD HL,HL
        JR NC,even
        LD A,L
        XOR $2D
        LD L,A
even:   DJNZ shift
        LD A,H
        LD (DE),A
        INC E
        JR NZ,fill
        LD C,255
sweep:  LD IX,$4000
        LD B,C
pair:   LD A,(IX+1)
        CP (IX+0)
        CALL C,swap
        INC IX
        DJNZ pair
        DEC C
        JR NZ,sweep
crc:    LD A,(DE)
        XOR H
        LD H,A
        LD B,8
round:  SLA L
        RL H
        JR NC,clear
        LD A,H
        XOR $10
        LD H,A
        LD A,L
        XOR $21
        LD L,A
clear:  DJNZ round
        INC E
        JR NZ,crc
        LD ($5000),HL
        POP AF
        DEC A
        JR NZ,pass
        RET
swap:   PUSH BC
        LD B,(IX+0)
        LD (IX+0),A
        LD (IX+1),B
        POP BC
        RET
