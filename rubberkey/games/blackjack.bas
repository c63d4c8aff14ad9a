#name "Blackjack"
# Blackjack with a real deck. Cards are numbered 1 to 52: the rank is the number
# mod 13 (0 King, 1 Ace, 11 Jack, 12 Queen) and the suit is INT ((n-1)/13)+1.
#
# d()   the deck; d(1) to d(dealt) have been dealt, in that order
# who   1 the dealer, 2 the player; for each of them:
# h()   how many cards,  p() their points with aces as 1,  a() how many aces,
# t()   the best total,  k() the cards
#
# BASIC looks for a line from the top, so what runs most often comes first.

10 REM Blackjack
# The POKE forgets the ENTER that followed LOAD "".
20 POKE 23560,0: POKE 23675,88: BORDER 4: PAPER 4: INK 0: CLS: PRINT AT 10,11;"BLACKJACK"
30 FOR n=USR "a" TO USR "d"+7: READ x: POKE n,x: NEXT n
40 PRINT AT 12,12; INK 2;"\a   \d";AT 12,14; INK 0;"\b";AT 12,18;"\c"
44 FOR n=USR "e" TO USR "l"+7: READ x: POKE n,x: NEXT n: PRINT AT 14,10;"Shuffling";
46 FOR n=USR "m" TO USR "u"+7: READ x: POKE n,x: NEXT n: PRINT ".";
50 DIM d(52): FOR n=1 TO 52: LET d(n)=n: NEXT n: PRINT ".";
60 GO TO 1000

# A Fisher-Yates shuffle, one step for each card dealt, so nobody waits for it.
# Every hand is dealt from the whole deck. The high bits of one RND all but give
# away the next, so the choice is a remainder, which draws on the low bits too.
100 REM Take the next card of the shuffled deck
110 LET x=RND*65536: LET y=52-dealt: LET dealt=dealt+1: LET n=dealt+x-y*INT (x/y)
120 LET card=d(n): LET d(n)=d(dealt): LET d(dealt)=card: RETURN

200 REM Deal a card to who
210 GO SUB nextcard
# Four cards fit at full size, eight in two rows, and twelve, the most that a
# hand can have, in three. The fifth and the ninth lay out the hand afresh.
220 REM Add the card to the hand of who: draw it, name it, count it
230 LET n=h(who): LET h(who)=n+1: LET k(who,n+1)=card: LET top=10*who-8
240 IF n<4 THEN LET y=top: LET x=3*n: GO SUB paint
245 IF n>3 THEN GO SUB crowd
250 IF n<8 THEN PRINT AT top+1+n,15;r$(r, TO l(r));" of ";s$(suit);TAB 0;
260 LET p(who)=p(who)+(rank AND NOT court)+(10 AND court): LET a(who)=a(who)+(rank=1)
270 LET t(who)=p(who)+(10 AND a(who) AND p(who)<12)
280 PRINT AT top,29; PAPER 0; INK 6; BRIGHT 1;" " AND t(who)<10;t(who): BEEP .01,24: RETURN

300 REM Draw the card at y,x
310 GO SUB face: LET f$="\h   \i": GO SUB outline
340 PRINT PAPER 7; BRIGHT 1; INK hue;AT y+1,x+1;c$;AT y+5,x+3;c$ AND rank<>10
350 IF court THEN PRINT PAPER 6; BRIGHT 1; INK hue;AT y+2,x+1;u$;"\n\o\p"(1+(rank>0)+(rank>11));" ";AT y+3,x+1;" \q ";AT y+4,x+1;" \m";u$: RETURN
355 IF rank=1 THEN PRINT PAPER 7; BRIGHT 1; INK hue;AT y+3,x+2;u$: RETURN
# Pips side by side are smaller ones. They are R to U, but 128 BASIC has no T or
# U, so UDG (23675) is moved on until they are A to D.
360 LET f$=p$(suit,o(rank)): POKE 23675,224: PRINT PAPER 7; BRIGHT 1; INK hue;AT y+1,x+3;u$ AND rank=10;AT y+2,x+1;f$;AT y+3,x+1;p$(suit,m(rank));AT y+4,x+1;f$: POKE 23675,88: RETURN

370 REM What the card is: c$ its index, and u$ its pip
380 LET rank=card-13*INT (card/13): LET suit=INT ((card-1)/13)+1
390 LET r=rank+1: LET court=rank=0 OR rank>10: LET hue=2 AND (suit=1 OR suit=4): LET c$=r$(r, TO 1+(rank=10)): LET u$=p$(suit,2,2): RETURN

400 REM A card's outline at y,x, with f$ for its five middle rows
410 PRINT PAPER 7; BRIGHT 1;AT y,x;"\e\f\f\f\g";AT y+1,x;f$;AT y+2,x;f$;AT y+3,x;f$;AT y+4,x;f$;AT y+5,x;f$;AT y+6,x;"\j\k\k\k\l": RETURN

# The ROM leaves each new key in LAST K (23560), so a quick tap is never missed.
# It may be a capital there, or the keyword on that key. INKEY$ catches a Q that
# goes down just as LAST K is being cleared.
500 REM Offer m$ and wait for a key: k$, in lower case
510 PRINT #0;AT 1,0; PAPER 0; INK 7; BRIGHT 1;" ";m$;TAB 25;"Q-QUIT ";
520 LET n=PEEK 23560: IF NOT n THEN GO TO 520
530 POKE 23560,0: LET k$=CHR$ (n+(32 AND n>64 AND n<91)-(133 AND n>229))
540 IF k$="q" OR INKEY$="q" THEN GO TO quit
550 PRINT #0;AT 1,0; PAPER 0; BRIGHT 1;TAB 25;: RETURN

600 REM Show the bank
610 PRINT AT 0,0; PAPER 0; INK 7; BRIGHT 1;" BLACKJACK";TAB 21; INK 6;"BANK $";bank,: RETURN

700 REM Draw a hand of more than four, with small cards
710 LET first=n: IF n=4 OR n=8 THEN LET first=0: FOR y=top TO top+9: PRINT AT y,0;TAB 14+(17 AND n=8 AND y>top);" ";: NEXT y
720 FOR z=first TO n: LET card=k(who,z+1): GO SUB face: LET y=INT (z/4): LET x=3*z-12*y: LET y=top+y*(5-(2 AND n>7))
730 PRINT PAPER 7; BRIGHT 1;AT y,x;"\e\f\f\g";AT y+1,x;"\h  \i";AT y+2,x;"\h  \i";AT y+3,x;"\j\k\k\l"; INK hue;AT y+1,x+1;c$;AT y+2,x+2;u$;
740 IF n>7 THEN PRINT AT top+1+INT (z/2),15+8*(z-2*INT (z/2));r$(r, TO l(r));" "; INK hue;u$;
750 NEXT z: RETURN

1000 REM Name the routines and read the tables
1010 LET nextcard=100: LET take=200: LET show=220: LET paint=300: LET face=370: LET outline=400: LET getkey=500: LET banner=600: LET crowd=700: LET quit=9000
1020 LET dealer=1: LET player=2: LET stake=10
# r$() and l() are the ranks' names and their lengths, and s$() the suits' names.
# p$() has each suit's four rows of pips; o() and m() pick a rank's outer and middle.
1030 DIM r$(13,5): DIM l(13): DIM s$(4,8): DIM p$(4,4,3): DIM o(10): DIM m(10): DIM k(2,12)
1040 FOR n=1 TO 13: READ m$: LET r$(n)=m$: LET l(n)=LEN m$: NEXT n: PRINT ".";
1050 FOR n=1 TO 4: READ s$(n),p$(n,2),p$(n,3),p$(n,4): NEXT n
1060 FOR n=1 TO 10: READ o(n),m(n): NEXT n

1100 REM The opening screen
1110 LET bank=100: CLS: GO SUB banner
1120 PRINT AT 12,2;"Get nearer to 21 than the";AT 13,2;"dealer, without going over."
1130 PRINT AT 15,2; INK 2;"\a"; INK 0;" Each hand costs $";stake;AT 16,2;"\b Aces count 1 or 11";AT 17,2; INK 2;"\d"; INK 0;" The dealer stands on 17";AT 18,2;"\c 21 in two cards pays 3 to 2"
1140 LET y=3: LET x=8: LET card=27: GO SUB paint: LET y=2: LET x=13: LET card=13: GO SUB paint: LET y=3: LET x=18: LET card=24: GO SUB paint

1200 REM Deal
1210 LET m$="D-DEAL": GO SUB getkey: IF k$<>"d" THEN GO TO 1210
1220 LET bank=bank-stake: LET dealt=0: DIM h(2): DIM p(2): DIM a(2): DIM t(2): CLS: GO SUB banner
1230 PRINT PAPER 0; INK 7; BRIGHT 1;AT 2,15;"Dealer has";TAB 0;AT 12,15;"You have";TAB 0;
1240 LET who=player: GO SUB take: LET who=dealer: GO SUB take: LET who=player: GO SUB take
1250 GO SUB nextcard: LET hole=card: LET x=3: LET y=2
1260 LET f$="\h\{INK 1}\r\r\r\{INK 0}\i": GO SUB outline: PRINT AT 4,15;"Face down"
# The dealer peeks at the hole card: a natural on either side ends the hand.
1270 LET rank=hole-13*INT (hole/13): LET natural=t(player)=21
1280 IF natural OR (t(dealer)=10 AND rank=1) OR (t(dealer)=11 AND (rank=0 OR rank>9)) THEN GO TO 1400

1300 REM The player's turn
1310 LET m$="T-TWIST  S-STICK": GO SUB getkey: IF k$="s" THEN GO TO 1400
1320 IF k$="t" THEN GO SUB take
1330 IF t(player)<=21 THEN GO TO 1310

1400 REM The dealer's turn: stand on any 17
1410 LET who=dealer: LET card=hole: GO SUB show
1420 IF t(dealer)<17 AND t(player)<=21 AND NOT natural THEN GO SUB take: GO TO 1420

1500 REM Settle: won is what the player gains or loses
1510 LET m$="Dealer wins": LET won=-stake
1520 IF t(player)>t(dealer) THEN LET m$="You win": LET won=stake
1530 IF t(player)=t(dealer) THEN LET m$="A tie: your stake is returned": LET won=0
1540 IF t(dealer)>21 THEN LET m$="Dealer is bust. You win": LET won=stake
1550 IF t(player)>21 THEN LET m$="Bust! Dealer wins": LET won=-stake
1560 IF natural AND t(dealer)<21 THEN LET m$="Blackjack! You win": LET won=stake*3/2
1570 IF NOT natural AND t(dealer)=21 AND h(dealer)=2 THEN LET m$="Dealer has blackjack"
1580 IF won>0 THEN LET m$=m$+" $"+STR$ won
1590 LET bank=bank+stake+won: GO SUB banner
1600 PRINT #0;AT 0,0; PAPER (2 AND won<0)+(5 AND won=0)+(6 AND won>0); INK 9; BRIGHT 1;" ";m$;TAB 31;" ";
# Rising notes for a win. BEEP shuts out the keyboard, so they are short, with gaps.
1610 FOR n=0 TO 3: BEEP .04,12+n*4*SGN won: PAUSE 1: NEXT n
1620 IF bank>=stake THEN GO TO 1200

1700 REM Broke
1710 PRINT AT 21,0; PAPER 2; INK 7; BRIGHT 1;" You are broke!",,
1720 LET m$="D-START AGAIN": GO SUB getkey: IF k$<>"d" THEN GO TO 1720
1730 GO TO 1100

# A to D: heart, club, spade, diamond
2100 DATA 0,108,254,254,254,124,56,16
2110 DATA 0,56,56,214,254,214,16,56
2120 DATA 0,16,56,124,254,254,84,56
2130 DATA 0,16,56,124,254,124,56,16
# E to L: the outline of a card, row by row
2140 DATA 255,224,192,128,128,128,128,128
2150 DATA 255,0,0,0,0,0,0,0
2160 DATA 255,7,3,1,1,1,1,1
2170 DATA 128,128,128,128,128,128,128,128
2180 DATA 1,1,1,1,1,1,1,1
2190 DATA 128,128,128,128,128,192,224,255
2200 DATA 0,0,0,0,0,0,0,255
2210 DATA 1,1,1,1,1,3,7,255
# M: a robe
2220 DATA 126,219,231,255,231,255,231,255
# N to P: the hats of the King, the Jack and the Queen; Q a face
2230 DATA 0,0,153,153,219,255,255,126
2240 DATA 0,3,6,12,60,126,255,126
2250 DATA 0,0,0,24,90,60,126,126
2260 DATA 129,165,129,153,129,90,36,24
# R to U: small pips. The heart also makes the pattern on the back of a card.
2270 DATA 0,40,124,124,124,56,16,0
2275 DATA 0,56,56,108,108,16,56,0
2280 DATA 0,16,56,124,124,16,56,0
2285 DATA 0,0,16,56,124,56,16,0

# Names, and the rows of pips after the first, which is empty
2300 DATA "King","Ace","2","3","4","5","6","7","8","9","10","Jack","Queen"
2310 DATA "Hearts"," \a","\a \a","\a\a\a","Clubs"," \b","\b \b","\b\b\b"
2320 DATA "Spades"," \c","\c \c","\c\c\c","Diamonds"," \d","\d \d","\d\d\d"
# The outer and the middle row of pips, from the Ace to the 10
2330 DATA 1,2, 2,1, 2,2, 3,1, 3,2, 3,3, 3,4, 4,3, 4,4, 4,4

9000 REM Quit
9010 BORDER 7: PAPER 7: INK 0: CLS: PRINT "You leave with $";bank;"."
