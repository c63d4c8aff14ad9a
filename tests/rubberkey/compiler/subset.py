"""A structure whose one entry uses each form of Python that compiled code may."""

from ctypes import Structure, c_int64

from rubberkey.compiler.hints import outlined

SQUARES = bytes(n * n for n in range(16))


@outlined
def is_between(low, number, high):
    return low <= number < high


@outlined
def total(count, step):
    result = 0
    for number in range(0, count, step):
        if number == 4:
            continue
        result += SQUARES[number]
    return result


class Subset(Structure):
    TITLE, ENTRIES = "the subset", ("work",)
    _fields_ = (("a", c_int64), ("b", c_int64), ("results", c_int64 * 9))

    def work(self):
        a, b = self.a, self.b
        self.results[0], self.results[1] = a + b, a - b
        self.results[2] = a // b * 100 + a % b
        self.results[3] = min(a, b) * 100 + max(a, b) + abs(a)
        self.results[4] = (a and b) + (a > 0 or b > 0) + (not a)
        self.results[5] = 7 if is_between(-3, a, b) else -a ^ ~b
        self.results[6] = total(a & 15, abs(b))
        self.results[7] = a in (0, 9)
        while a > 0:
            last = a
            a -= 4
        self.results[8] = last if self.a > 0 else 0
        return a
