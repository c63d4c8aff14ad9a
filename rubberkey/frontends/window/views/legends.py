"""The legends of the 48K's keyboard: the keywords and symbols on and around each key."""

from typing import NamedTuple


class Legends(NamedTuple):
    key: str
    keyword: str = ""  # at the K cursor
    symbol: str = ""  # with SYMBOL SHIFT
    above: str = ""  # in extended mode; on a digit, with CAPS SHIFT
    below: str = ""  # in extended mode with SYMBOL SHIFT


_TABLE = """\
1  -          !     EDIT        DEF FN
2  -          @     CAPS LOCK   FN
3  -          #     TRUE VIDEO  LINE
4  -          $     INV. VIDEO  OPEN #
5  -          %     LEFT        CLOSE #
6  -          &     DOWN        MOVE
7  -          '     UP          ERASE
8  -          (     RIGHT       POINT
9  -          )     GRAPHICS    CAT
0  -          _     DELETE      FORMAT

q  PLOT       <=    SIN         ASN
w  DRAW       <>    COS         ACS
e  REM        >=    TAN         ATN
r  RUN        <     INT         VERIFY
t  RANDOMIZE  >     RND         MERGE
y  RETURN     AND   STR$        [
u  IF         OR    CHR$        ]
i  INPUT      AT    CODE        IN
o  POKE       ;     PEEK        OUT
p  PRINT      "     TAB         ©

a  NEW        STOP  READ        ~
s  SAVE       NOT   RESTORE     |
d  DIM        STEP  DATA        \\
f  FOR        TO    SGN         {
g  GO TO      THEN  ABS         }
h  GO SUB     ↑     SQR         CIRCLE
j  LOAD       -     VAL         VAL$
k  LIST       +     LEN         SCREEN$
l  LET        =     USR         ATTR
enter

caps
z  COPY       :     LN          BEEP
x  CLEAR      £     EXP         INK
c  CONTINUE   ?     LPRINT      PAPER
v  CLS        /     LLIST       FLASH
b  BORDER     *     BIN         BRIGHT
n  NEXT       ,     INKEY$      OVER
m  PAUSE      .     PI          INVERSE
symbol
space"""


def _parse(line: str) -> Legends:
    legends = Legends(*(word.strip() for word in line.split("  ") if word))
    return legends._replace(keyword="") if legends.key.isdigit() else legends


ROWS = tuple(tuple(map(_parse, row.splitlines())) for row in _TABLE.split("\n\n"))
