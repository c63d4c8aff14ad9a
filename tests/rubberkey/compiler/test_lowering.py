from ctypes import addressof
from itertools import product

from rubberkey.compiler.native import native
from tests.rubberkey.compiler.subset import Subset


def test_compiled_code_gives_what_python_does():
    for a, b in product((-7, -3, 0, 1, 9, 14), (-2, 1, 3)):
        compiled, plain = Subset(a, b), Subset(a, b)
        assert native(Subset).work(addressof(compiled)) == plain.work()
        assert [*compiled.results] == [*plain.results], (a, b)
