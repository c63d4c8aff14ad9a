#name "B-Jack"
# A rewrite of B-Jack, an uncredited game from the SNUG and SINCUS libraries.
# It shows the same screens for the same random numbers, so the order of the
# calls to RND matters. Cards are worth 1 to 10, and the dealer holds none.

10 REM B-Jack
20 LET getkey=500: LET drawcard=600: LET table=700: LET tune=800: LET broke=900: LET graphics=1000
30 LET stake=10: LET prize=50: LET cash=50
40 DEF FN r(n)=INT (RND*n)
50 GO SUB graphics

100 REM Deal
110 IF cash<stake THEN GO SUB broke
120 LET cash=cash-stake: GO SUB table
130 GO SUB getkey: IF k$<>"d" THEN GO TO 130
140 LET card=1+FN r(10): LET second=1+FN r(10): LET total=0: LET column=2
150 GO SUB drawcard: LET card=second: GO SUB drawcard
160 PRINT AT 5,5;"T-TWIST";AT 7,5;"S-STICK"

# The next card is chosen before the player decides, and is wasted on a stick.
# A sixth card wipes the table, prompts and all.
200 REM Twist
210 LET card=1+FN r(10)
220 GO SUB getkey: IF k$="s" THEN GO TO 300
230 IF k$<>"t" THEN GO TO 220
240 IF column>26 THEN CLS: LET column=2
250 GO SUB drawcard: IF total<=21 THEN GO TO 200
260 PRINT AT 1,1;"BUST"'"I WIN THAT GAME!"
270 BEEP .4,-5: BEEP .4,-8: BEEP 1.2,-12: GO TO 100

# The dealer's total is 10 to 22. A tie goes to the player, except on 21.
300 REM Stick
310 LET dealer=10+FN r(13)
320 CLS: PRINT '"I HAVE ";dealer''"YOU HAVE ";total''
330 IF dealer=21 THEN PRINT "PONTOON!": GO TO 370
340 IF dealer>total AND dealer<21 THEN PRINT "I WIN": GO TO 370
350 IF dealer>21 THEN PRINT "I HAVE BUST,";
360 PRINT "YOU WIN $";prize;"!": LET cash=cash+prize
370 GO SUB tune: GO TO 100

# The ROM leaves each new key in LAST K (23560), so a quick tap is never missed.
# It may be a capital there, or the keyword on that key.
500 REM Wait for a key: k$, in lower case
510 LET key=PEEK 23560: IF NOT key THEN GO TO 510
520 POKE 23560,0: LET k$=CHR$ (key+(32 AND key>64 AND key<91)-(133 AND key>229)): RETURN

600 REM Draw the card in a random suit, and count it
610 LET s$=CHR$ (CODE "\a"+FN r(4))
620 PRINT AT 11,column;"\f\j\j\j\g";AT 12,column;"\k";s$;"  \k";AT 13,column;"\k   \k"
630 PRINT AT 14,column;"\k";" " AND card<10;card;" \k"
640 PRINT AT 15,column;"\k   \k";AT 16,column;"\k  ";s$;"\k";AT 17,column;"\h\j\j\j\i"
650 BEEP .02,12+card: LET total=total+card: LET column=column+6: RETURN

700 REM Lay the table: the pack, the cash and the first prompt
710 BORDER 0: PAPER 4: INK 0: CLS
720 PRINT INK 1;AT 1,24;"\f\j\j\j\g";AT 8,24;"\h\j\j\j\i";AT 9,23;"CASH ";cash
730 FOR y=2 TO 7: PRINT INK 1;AT y,24;"\k\e\e\e\k": NEXT y
740 POKE 23560,0: PRINT AT 3,5;"D-DEAL": RETURN

800 REM A run of notes, up and down again
810 FOR n=-20 TO 20: BEEP .05,20-ABS n: NEXT n: RETURN

900 REM Out of money: start afresh
910 CLS: PRINT AT 10,7;"YOU'RE OUT OF MONEY"
920 INPUT "PRESS ENTER TO PLAY AGAIN "; LINE k$
930 LET cash=50: RETURN

1000 REM Define the graphics, and show the suits meanwhile
1005 FOR a=USR "a" TO USR "d"+7: READ bits: POKE a,bits: NEXT a: PRINT AT 11,12;"\a \b \c \d"
1010 FOR a=USR "e" TO USR "k"+7: READ bits: POKE a,bits: NEXT a: RETURN
# A to D: diamond, club, spade, heart
1020 DATA 24,60,126,255,255,126,60,24
1030 DATA 24,60,90,255,255,90,24,60
1040 DATA 16,56,124,254,254,64,16,56
1050 DATA 68,238,254,254,254,124,56,16
# E: the back of a card
1060 DATA 204,204,51,51,204,204,51,51
# F to I: corners
1070 DATA 0,0,0,7,15,12,24,24
1080 DATA 0,0,0,192,240,48,24,24
1090 DATA 24,24,12,15,7,0,0,0
1100 DATA 24,24,48,240,192,0,0,0
# J and K: edges
1110 DATA 0,0,0,255,255,0,0,0
1120 DATA 24,24,24,24,24,24,24,24
