"""The processor that code is compiled for: this one, or a baseline that many share."""

import re
from functools import cache

import llvmlite.binding as llvm

# Hosts that have all of these run the same code, so one cache or wheel serves them all.
_LEVEL_2 = "cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3"
_LEVEL_3 = *_LEVEL_2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"


@cache
def description() -> tuple[str, str, str]:
    """The system, whatever its version, and the processor and features that the code will need."""
    system = re.sub(r"(?<=darwin)[\d.]+$", "", llvm.get_process_triple())
    if system.startswith(("arm64-", "aarch64-")):
        return system, "apple-m1" if "apple" in system else "generic", ""  # the oldest of each
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:
        return system, llvm.get_host_cpu_name(), ""
    if system.startswith("x86_64") and all(features.get(name) for name in _LEVEL_3):
        return system, "x86-64-v3", ""
    return system, llvm.get_host_cpu_name(), features.flatten()


def target_machine(*, self_contained: bool = False) -> llvm.TargetMachine:
    """Code that refers to nothing outside its own object file can use short, direct jumps."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, (_, cpu, features) = llvm.get_process_triple(), description()
    relocation = "static" if triple.startswith("x86") else "default"  # as LLVM's loader needs
    model = "jitdefault"
    if self_contained and triple.startswith("x86_64"):
        relocation, model = "pic", "small"
        triple += "-elf" * ("windows" in triple)  # as llvmlite makes all else there, and they cannot be mixed
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, reloc=relocation, codemodel=model, jit=True)
