; The rarer ways to name a place.
        DEVICE ZXSPECTRUM48
        MACRO INNER
.wait:  djnz .wait
        ENDM
        MACRO OUTER
@.mine: nop
@shared: nop
        INNER
        ENDM
        ORG $8000
        MODULE game
draw:   ld b,1
        OUTER
.after: nop
!aside: nop
cell+*: ld (ix+1),2
half+*  ld ixl,3
word+*: ld bc,($4000) : ld a,1
port+*: jr $
old     EQU $+1
        ld a,0
back    EQU $ - 1
        ld a,';'                ; not an ASSERTION, here
        db "; WPMEM"
        ex af,af'               ; LOGPOINT it's here
        ENDMODULE
        SLDOPT COMMENT WPMEM, LOGPOINT, ASSERTION
        LABELSLIST "more.l"
        CSPECTMAP "more.map"
