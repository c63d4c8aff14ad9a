"""When the code in a wheel is used, and when it is not."""

import marshal

import llvmlite
import llvmlite.binding as llvm
import pytest

from rubberkey.compiler import cache, child, host, native
from rubberkey.core.renderer import Renderer

LINUX, ARM, MAC = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "arm64-apple-darwin23.6.0"
# From the x86-64 psABI's table of levels, by LLVM's names.
LEVEL_2 = ["cx16", "sahf", "popcnt", "sse3", "sse4.1", "sse4.2", "ssse3"]
LEVEL_3 = [*LEVEL_2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"]
HASWELL = LINUX, "haswell", LEVEL_3


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the name of the processor whose code a first start would run. The first call makes the wheel."""
    wheel = tmp_path / "wheel"

    def forget():
        host.description.cache_clear()
        native.key.cache_clear()

    def start(triple, cpu, features):
        flags = llvm.targets.FeatureMap({name: name in features for name in {*LEVEL_3, *features}})
        monkeypatch.setattr(llvm, "get_process_triple", lambda: triple)
        monkeypatch.setattr(llvm, "get_host_cpu_name", lambda: cpu)
        monkeypatch.setattr(llvm, "get_host_cpu_features", lambda: flags)
        monkeypatch.setattr(child, "object_code", lambda *_, **__: [cpu])
        monkeypatch.setenv("RUBBERKEY_CACHE", str(tmp_path / "cache" if wheel.exists() else wheel))
        forget()
        return native._objects(Renderer, quietly=True)[0]

    monkeypatch.setattr(cache, "PREBUILT", wheel)
    yield start
    forget()


@pytest.mark.parametrize(
    ("builder", "user"),
    [
        (HASWELL, (LINUX, "znver4", [*LEVEL_3, "avx512f"])),
        ((MAC, "apple-m2", []), ("arm64-apple-darwin25.0.0", "apple-m1", [])),
        ((ARM, "neoverse-n2", ["sve"]), (ARM, "cortex-a72", [])),
    ],
)
def test_one_wheel_serves_a_family_of_processors(builder, user, start, tmp_path):
    start(*builder)
    target = host.description()[1:]
    assert start(*user) == builder[1]
    assert target == host.description()[1:] and target[0] in ("x86-64-v3", "apple-m1", "generic")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("lacking", LEVEL_3)
def test_a_processor_that_lacks_an_instruction_compiles_its_own(lacking, start):
    start(*HASWELL)
    assert start(LINUX, "other", [name for name in LEVEL_3 if name != lacking]) == "other"
    assert f"-{lacking}" in host.description()[2].split(",")


@pytest.mark.parametrize("triple", ["x86_64-pc-windows-msvc", "x86_64-apple-darwin23.6.0", ARM])
def test_another_system_compiles_its_own(triple, start):
    start(*HASWELL)
    assert start(triple, "other", LEVEL_3) == "other"


@pytest.mark.parametrize(
    "version", [(llvmlite, "__version__", "0.1"), (llvm, "llvm_version_info", (1, 0, 0))]
)
def test_another_llvm_compiles_its_own(version, start, monkeypatch):
    start(*HASWELL)
    monkeypatch.setattr(*version)
    assert start(LINUX, "other", LEVEL_3) == "other"


def test_a_damaged_file_is_not_run(start):
    start(*HASWELL)
    (path,) = cache.PREBUILT.glob("*.bin")
    path.write_bytes(path.read_bytes()[:4] + marshal.dumps(["damage"]))
    assert start(LINUX, "other", LEVEL_3) == "other"
