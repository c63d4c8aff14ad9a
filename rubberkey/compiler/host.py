"""The processor that code is compiled for: this one, or a level of x86-64 that many share."""

from functools import cache

import llvmlite.binding as llvm

# Hosts that have all of these run the same code, so one cache serves them all.
_LEVEL_3 = (
    "avx",
    "avx2",
    "bmi",
    "bmi2",
    "cx16",
    "f16c",
    "fma",
    "lzcnt",
    "movbe",
    "popcnt",
    "sse4.2",
    "xsave",
)


@cache
def description() -> tuple[str, str, str]:
    triple = llvm.get_process_triple()
    try:
        features = llvm.get_host_cpu_features()
    except RuntimeError:
        return triple, llvm.get_host_cpu_name(), ""
    if triple.startswith("x86_64") and all(features.get(name) for name in _LEVEL_3):
        return triple, "x86-64-v3", ""
    return triple, llvm.get_host_cpu_name(), features.flatten()


def target_machine(*, self_contained: bool = False) -> llvm.TargetMachine:
    """Code that refers to nothing outside its own object file can use short, direct jumps."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = description()
    relocation = "static" if triple.startswith("x86") else "default"  # as LLVM's loader needs
    model = "jitdefault"
    if self_contained and triple.startswith("x86_64"):
        relocation, model = "pic", "small"
        triple += "-elf" * ("windows" in triple)  # as llvmlite makes all else there, and they cannot be mixed
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(cpu, features, reloc=relocation, codemodel=model, jit=True)
