; Changes one attribute a frame, and waits in HALT for the rest.
        LD HL,$5800
        EI
frame:  HALT
        INC (HL)
        INC L
        JR frame
