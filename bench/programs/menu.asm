; Waits for a key as a game's menu does, with interrupts on, by reading each half-row in turn.
menu:   LD BC,$FEFE
row:    IN A,(C)
        CPL
        AND $1F
        JR NZ,chosen
        RLC B
        JR C,row
        JR menu
chosen: RET
