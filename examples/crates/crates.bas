10 REM CRATES: push every crate onto a spot
20 BORDER 1: PAPER 0: INK 7: CLS
30 FOR a=USR "a" TO USR "d"+7: READ b: POKE a,b: NEXT a
40 PRINT AT 6,10; INK 6;"\b"; INK 7; BRIGHT 1;"  CRATES  "; BRIGHT 0; INK 6;"\b"
50 PRINT AT 10,4;"Push each \b onto a spot";AT 12,4;"Q A O P move, R restarts"
60 PRINT AT 16,10; FLASH 1;"PRESS A KEY": PAUSE 0
100 REM Set out the room
110 CLS : RESTORE 900: DIM r$(5,8): DIM c(5,8): LET moves=0: LET left=0
120 FOR v=1 TO 5: READ r$(v): FOR u=1 TO 8
130 IF r$(v,u)="$" THEN LET c(v,u)=1: LET left=left+1
140 IF r$(v,u)="@" THEN LET y=v: LET x=u
150 NEXT u: NEXT v
160 FOR v=1 TO 5: FOR u=1 TO 8: GO SUB 500: NEXT u: NEXT v
200 REM One move
210 PRINT AT 15,8;"Moves ";moves;"  Left ";left
220 IF left=0 THEN GO TO 400
230 PAUSE 0: LET k$=CHR$ PEEK 23560
240 IF k$="r" THEN GO TO 100
250 LET dy=(k$="a")-(k$="q"): LET dx=(k$="p")-(k$="o"): LET v=y+dy: LET u=x+dx
260 IF NOT dx AND NOT dy OR r$(v,u)="#" THEN GO TO 230
270 IF NOT c(v,u) THEN GO TO 310
280 IF r$(v+dy,u+dx)="#" OR c(v+dy,u+dx) THEN BEEP .05,-20: GO TO 230
290 LET c(v,u)=0: LET left=left+(r$(v,u)="."): LET v=v+dy: LET u=u+dx
300 LET c(v,u)=1: LET left=left-(r$(v,u)="."): GO SUB 500
310 LET v=y: LET u=x: LET y=y+dy: LET x=x+dx: GO SUB 500
320 LET v=y: LET u=x: GO SUB 500: LET moves=moves+1: GO TO 200
400 REM All in place
410 FOR n=0 TO 12 STEP 4: BEEP .1,n: NEXT n
420 PRINT AT 18,8; INK 4;"Done in ";moves;" moves": PAUSE 0: GO TO 100
500 REM Draw the square at v,u
510 PRINT AT v+7,u+11;
520 IF v=y AND u=x THEN PRINT BRIGHT 1;"\d": RETURN
530 IF c(v,u) THEN PRINT INK 6-2*(r$(v,u)=".");"\b": RETURN
540 IF r$(v,u)="#" THEN PRINT INK 2;"\a": RETURN
550 IF r$(v,u)="." THEN PRINT INK 5;"\c": RETURN
560 PRINT " ": RETURN
800 REM Wall, crate, spot and player
810 DATA 251,251,251,0,223,223,223,0
820 DATA 254,198,170,146,170,198,254,0
830 DATA 0,0,16,56,16,0,0,0
840 DATA 56,56,16,254,16,40,68,0
900 DATA "########"
910 DATA "#@ $ . #"
920 DATA "#  $   #"
930 DATA "#   .  #"
940 DATA "########"
