#name "Twenty-one"
# You and the computer take turns to add 1, 2 or 3. Whoever makes 21 wins.
# Whatever one side adds, the other can make the pair of moves up to 4, so the
# totals 1, 5, 9, 13 and 17 lead to 21 for whoever makes them.
#
# who   1 the player, 2 the computer;  w() the games that each has won

10 REM Twenty-one
20 LET getkey=600: LET move=700: LET think=800: LET board=900: LET ask=1000: LET explain=1100: LET title=1200: LET quit=9000
30 LET player=1: LET computer=2
# The POKE forgets the ENTER that followed LOAD "".
40 POKE 23560,0: BORDER 0: PAPER 0: INK 7: BRIGHT 1: CLS
50 PRINT AT 10,11;"TWENTY-";: FOR n=USR "a" TO USR "f"+7: READ x: POKE n,x: NEXT n
60 PRINT "ONE": FOR n=USR "g" TO USR "l"+7: READ x: POKE n,x: NEXT n

100 REM Choose the level
110 DIM w(2): GO SUB title
120 LET p$="Which level: 1, 2 or 3?": LET v$="123": LET e$="Press 1, 2 or 3 for a level.": GO SUB ask
130 LET level=choice

200 REM Choose who starts
210 LET total=0: GO SUB board
220 LET p$="Who starts?"+CHR$ 13+" Y-YOU  C-COMPUTER  T-TOSS": LET v$="yct": LET e$="Press Y, C or T.": GO SUB ask
230 LET who=choice: IF choice<3 THEN GO TO 300
240 LET who=1+INT (RND*2): PRINT AT 13,13; INK 4;"Toss: ";"you" AND who=player;"I" AND who=computer;" start"

300 REM Take turns
310 IF who=computer THEN GO SUB think: GO TO 350
320 LET p$="Your move: add 1, 2 or 3?": LET v$="123": LET e$="You can only add 1, 2 or 3.": GO SUB ask
330 LET add=choice
340 IF total+add>21 THEN LET m$=STR$ total+"+"+STR$ add+" would go past 21.": GO SUB explain: GO TO 320
350 GO SUB move: IF total<21 THEN LET who=3-who: GO TO 300

400 REM Announce the winner
410 LET w(who)=w(who)+1
420 PRINT AT 13,13; PAPER 4+who; INK 0;" YOU WIN! " AND who=player;" I WIN! " AND who=computer; PAPER 0,
430 PRINT AT 0,17; PAPER 1; INK 5;"You ";w(player); INK 6;"  Me ";w(computer)
# BEEP shuts out the keyboard, so notes are short, with a pause after each.
440 FOR n=0 TO 5: BEEP .04,12+n*(4-(7 AND who=computer)): PAUSE 2: NEXT n
450 LET p$="Another game? Y-YES  N-NO": LET v$="yn": LET e$="Press Y or N.": GO SUB ask
460 IF choice=1 THEN GO TO 200
470 GO TO 100

# The ROM leaves each new key in LAST K (23560), so a quick tap is never missed.
# It may be a capital there, or the keyword on that key. INKEY$ catches a Q that
# goes down just as LAST K is being cleared.
600 REM Wait for a key: k$, in lower case
610 LET key=PEEK 23560: IF NOT key THEN GO TO 610
620 POKE 23560,0: LET k$=CHR$ (key+(32 AND key>64 AND key<91)-(133 AND key>229))
630 IF k$="q" OR INKEY$="q" THEN GO TO quit
640 RETURN

700 REM Add for who: a counter and a note for each step
710 FOR n=total+1 TO total+add
720 LET y=INT ((n-1)/7): LET x=2+4*(n-1-7*y): LET y=2+3*y
730 LET c$="\e\f\g\h": IF n=21 THEN LET c$="\i\j\k\l"
740 PRINT INK 4+who; FLASH n=21;AT y,x+1;c$( TO 2);AT y+1,x+1;c$(3 TO ): BEEP .02,n
750 NEXT n: LET total=total+add
760 PRINT AT 14+who,1; INK 4+who;"You" AND who=player;"I" AND who=computer;" add ";add;", making ";total;TAB 0
770 PRINT AT 13,1; PAPER 7; INK 0;" TOTAL ";total;" ": RETURN

# Level 1 plays at random, level 2 also takes a win that is one move away, and
# level 3 makes a winning total whenever there is one within reach.
800 REM The computer chooses what to add
810 PAUSE 20: LET left=21-total: LET add=left-4*INT (left/4)
820 IF add AND (level=3 OR (level=2 AND left<4)) THEN RETURN
830 LET add=1+INT (RND*(3-(3-left AND left<3))): RETURN

900 REM An empty board
910 CLS: PRINT PAPER 1;" TWENTY-ONE";TAB 17; INK 5;"You ";w(player); INK 6;"  Me ";w(computer),
920 FOR y=2 TO 8 STEP 3: PRINT INK 1;AT y,3;"\a\b  \a\b  \a\b  \a\b  \a\b  \a\b  \a\b";AT y+1,3;"\c\d  \c\d  \c\d  \c\d  \c\d  \c\d  \c\d": NEXT y
930 PRINT BRIGHT 0;AT 4,3;" 1   2   3   4   5   6   7";AT 7,3;" 8   9  10  11  12  13  14";AT 10,3;"15  16  17  18  19  20  21"
940 PRINT INK 2;AT 8,27;"\i\j";AT 9,27;"\k\l"
950 PRINT AT 13,1; PAPER 7; INK 0;" TOTAL 0 ";#0;AT 1,0; PAPER 1; INK 7; BRIGHT 1;" Level ";level;TAB 25;"Q-QUIT ";
960 RETURN

1000 REM Ask p$ until a key in v$ is pressed: choice is its place there
1010 PRINT AT 18,1;p$
1020 GO SUB getkey: LET choice=0
1030 FOR n=1 TO LEN v$: LET choice=choice+(n AND k$=v$(n)): NEXT n
1040 IF NOT choice THEN LET m$=e$: GO SUB explain: GO TO 1020
1050 PRINT AT 18,0,,,,AT 21,0,,: RETURN

1100 REM Explain a mistake: m$
1110 PRINT AT 21,1; PAPER 2;" ";m$;" "; PAPER 0;TAB 0;: BEEP .03,-12: RETURN

1200 REM The opening screen
1210 CLS: PRINT PAPER 1;" TWENTY-ONE",,;#0;AT 1,0; PAPER 1; INK 7; BRIGHT 1;TAB 25;"Q-QUIT ";
1220 PRINT INK 5;AT 2,3;"▟█▀█▙";AT 3,3;"   ██";AT 4,3;" ▟█▛ ";AT 5,3;"██   ";AT 6,3;"█████"
1225 PRINT INK 6;AT 2,9;"▟██";AT 3,9;" ██";AT 4,9;" ██";AT 5,9;" ██";AT 6,9;"████"
1230 PRINT AT 4,17; INK 5;"\e\f "; INK 6;"\e\f "; INK 5;"\e\f "; INK 2;"\i\j";AT 5,17; INK 5;"\g\h "; INK 6;"\g\h "; INK 5;"\g\h "; INK 2;"\k\l"
1240 PRINT AT 8,1;"We take turns to add 1, 2 or 3";AT 9,1;"to a total that starts at 0.";AT 10,1;"Whoever makes exactly 21 wins."
1250 PRINT AT 12,1; INK 4;"1 Easy    I play at random"''TAB 1; INK 6;"2 Medium  I spot a last move"''TAB 1; INK 3;"3 Hard    I play perfectly"
1260 RETURN

2000 REM The graphics, each of four cells
# A to D: an empty place
2100 DATA 0,0,7,12,24,48,32,32
2110 DATA 0,0,224,48,24,12,4,4
2120 DATA 32,32,48,24,12,7,0,0
2130 DATA 4,4,12,24,48,224,0,0
# E to H: a counter
2200 DATA 3,15,30,56,115,103,239,207
2210 DATA 192,240,248,252,254,254,255,255
2220 DATA 255,255,127,127,63,31,15,3
2230 DATA 255,255,254,254,252,248,240,192
# I to L: a star
2300 DATA 1,1,3,3,7,255,127,63
2310 DATA 128,128,192,192,224,255,254,252
2320 DATA 31,15,15,31,30,60,48,0
2330 DATA 248,240,240,248,120,60,12,0

9000 REM Quit
9010 BORDER 7: PAPER 7: INK 0: BRIGHT 0: CLS: PRINT "Thank you for playing."
