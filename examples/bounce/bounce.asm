; A ball, and a bat that O and P move. Each catch scores a point.
        DEVICE ZXSPECTRUM48

ATTRS   equ $5800
BLANK   equ %00001001           ; blue on blue
BALL    equ %01110110           ; bright yellow
BAT     equ %01111111           ; bright white
BAT_ROW equ 22
BAT_LEN equ 5
PACE    equ 4                   ; frames for each move

        ORG $8000
start:  ld sp,stack_top
        ld a,1
        out ($fe),a
        call clear
        ei
main:   ld b,PACE
.wait:  halt
        djnz .wait
        ld c,BLANK
        ld e,BLANK
        call draw
        call steer
        call move
        ld c,BALL
        ld e,BAT
        call draw
        jr main

clear:  ld hl,ATTRS
        ld de,ATTRS+1
        ld bc,767
        ld (hl),BLANK
        ldir
        ret

; HL = the attribute of row H, column L
cell:   ld a,l
        ld l,0
        DUP 3
        srl h
        rr l
        EDUP
        or l
        ld l,a
        ld a,h
        add a,high ATTRS
        ld h,a
        ret

; The ball in colour C, and the bat in colour E
draw:   ld hl,(ball_x)
        call cell
        ld (hl),c
        ld a,(bat_x)
        ld l,a
        ld h,BAT_ROW
        call cell
        ld b,BAT_LEN
.next:  ld (hl),e
        inc hl
        djnz .next
        ret

steer:  ld hl,bat_x
        ld a,$df                ; the half-row of P and O
        in a,($fe)
        rra
        jr nc,.right
        rra
        ret c
        ld a,(hl)
        or a
        ret z
        dec (hl)
        ret
.right: ld a,(hl)
        cp 32-BAT_LEN
        ret z
        inc (hl)
        ret

; Moves A by B between 0 and C. At either end B turns round, and carry is set.
bounce: add a,b
        jr z,.turn
        cp c
        scf
        ccf
        ret nz
.turn:  ld c,a
        xor a
        sub b
        ld b,a
        ld a,c
        scf
        ret

move:   ld a,(speed_x)
        ld b,a
        ld c,31
        ld a,(ball_x)
        call bounce
        ld (ball_x),a
        ld a,b
        ld (speed_x),a
        ld a,(speed_y)
        ld b,a
        ld c,BAT_ROW-1
        ld a,(ball_y)
        call bounce
        ld (ball_y),a
        ld hl,speed_y
        ld (hl),b
        cp BAT_ROW-1
        ret nz
catch:  ld a,(ball_x)
        ld hl,bat_x
        sub (hl)
        cp BAT_LEN
        ret nc
        ld hl,(score)
        inc hl
        ld (score),hl
        ret

ball_x: db 3
ball_y: db 5
speed_x: db 1
speed_y: db 1
bat_x:  db 17
score:  dw 0
stack:  ds 64
stack_top:

        SAVEBIN "bounce.bin",start,stack_top-start
