"""The processor that code is compiled for: this one."""

import llvmlite.binding as llvm


def description() -> tuple[str, str, str]:
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def target_machine() -> llvm.TargetMachine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = description()
    relocation = "static" if triple.startswith("x86") else "default"  # as LLVM's loader needs
    return llvm.Target.from_triple(triple).create_target_machine(cpu, features, reloc=relocation, jit=True)
