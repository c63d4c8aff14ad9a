"""The ROMs that are known, by SHA-1, and where a user can get each."""

from typing import NamedTuple


class Rom(NamedTuple):
    source: str
    editions: tuple[str, ...]  # the first is preferred; one machine's ROMs must agree in theirs
    size: int = 16384


_SKOOLKIT = "reinstall the skoolkit package"
_DEBIAN = "install Debian's spectrum-roms package, or give `rubberkey roms add` the ROMs of Fuse or ZEsarUX"
_FUSE = "give `rubberkey roms add` the ROMs of Fuse or ZEsarUX"
_ZESARUX = "give `rubberkey roms add` the ROMs of ZEsarUX"

ROMS = {
    "48.rom": Rom(_SKOOLKIT, ("5ea7c2b824672e914525d1d5c419d71b84a426a2",)),
    "128-0.rom": Rom(_SKOOLKIT, ("4f4b11ec22326280bdb96e3baf9db4b4cb1d02c5",)),
    "128-1.rom": Rom(_SKOOLKIT, ("80080644289ed93d71a1103992a154cc9802b2fa",)),
    "plus2-0.rom": Rom(_SKOOLKIT, ("72703f9a3e734f3c23ec34c0727aae4ccbef9a91",)),
    "plus2-1.rom": Rom(_SKOOLKIT, ("de8b0d2d0379cfe7c39322a086ca6da68c7f23cb",)),
    # Versions 4.0 and 4.1
    "plus3-0.rom": Rom(
        _DEBIAN, ("e319ed08b4d53a5e421a75ea00ea02039ba6555b", "62ec15a4af56cd1d206d0bd7011eac7c889a595d")
    ),
    "plus3-1.rom": Rom(
        _DEBIAN, ("c9969fc36095a59787554026a9adc3b87678c794", "1a7812c383a3701e90e88d1da086efb0c033ac72")
    ),
    "plus3-2.rom": Rom(
        _DEBIAN, ("22e50c6ba4157a3f6a821bd9937cd26e292775c6", "8df145d10ff78f98138682ea15ebccb2874bf759")
    ),
    "plus3-3.rom": Rom(
        _DEBIAN, ("65f031caa8148a5493afe42c41f4929deab26b4e", "be365f331942ec7ec35456b641dac56a0dbfe1f0")
    ),
    "tc2048.rom": Rom(_DEBIAN, ("febb2d495b6eda7cdcb4074935d6e9d9f328972d",)),
    "tc2068-0.rom": Rom(_FUSE, ("1446cb2780a9dedf640404a639fa3ae518b2d8aa",)),
    "tc2068-1.rom": Rom(_FUSE, ("7e265a2c1f621ed365ea23bdcafdedbc79c1299c",), size=8192),
    "pentagon-0.rom": Rom(_ZESARUX, ("d07fcdeca892ee80494d286ea9ea5bf3928a1aca",)),
    # Two dumps of 5.03, and 5.04T
    "trdos.rom": Rom(
        _ZESARUX,
        (
            "0a74bd34538a03d0e1d214b425d95c14ad10c8c4",
            "21695e3f2a8f796386ce66eea8a246b0ac44810c",
            "745e9caf576e64a5386ad845256d28593d34cc40",
        ),
    ),
}
