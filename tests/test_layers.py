"""What import-linter's contracts and ruff's rules cannot say."""

import inspect
from graphlib import TopologicalSorter

import rubberkey
from rubberkey import Spectrum
from tests import support

PACKAGES = ("rubberkey", "rubberkey_media", "rubberkey_roms", "rubberkey_ula", "rubberkey_z80")


def test_no_module_imports_itself_by_any_path():
    graph = support.module("grimp").build_graph(*PACKAGES, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len([*TopologicalSorter(imports).static_order()]) > 200  # it raises, and names the circle


def public_objects():
    zx = Spectrum()
    zx.load(b"10 STOP")
    zx.keep_history()
    with zx.profile() as profile, zx.trace() as trace, zx.break_at(0x1CEE) as point:
        stop = zx.run(frames=5)
    zx.wait_for("STOP")
    views = zx, zx.basic, zx.labels, zx.memory, zx.memory.banks, zx.memory.banks[5], zx.screen, zx.tape
    results = stop, stop.hit, point, profile, trace, trace[0], zx.coverage(), zx.call(0x52), zx.basic.report
    return *views, *results, zx.registers, zx.tape.blocks[0], zx.disassemble()[0], zx.last_write(23611)


def test_every_public_name_has_a_docstring():
    bare = [name for name in rubberkey.__all__ if not getattr(rubberkey, name).__doc__]
    for kind in map(type, public_objects()):
        bare += [kind.__name__] * (kind.__doc__ or "(").removeprefix(kind.__name__).startswith("(")
        for name, member in inspect.getmembers(kind, lambda m: inspect.isfunction(m) or type(m) is property):
            if not name.startswith("_") and not inspect.getdoc(member) and name not in dir(tuple):
                bare.append(f"{kind.__name__}.{name}")
    assert bare == []


def test_the_version():
    assert support.rubberkey("--version").stdout == f"rubberkey {rubberkey.__version__}\n"
