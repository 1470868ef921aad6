"""Compiling every kernel in advance."""

import pkgutil
from importlib import import_module
from pathlib import Path
from typing import Any

from solverlearn.jit.kernel import Kernel
from solverlearn.solvers.child import available_cores
from solverlearn.solvers.compiler import COMPILERS


def all_kernels() -> list[Kernel[..., Any]]:
    """Those in any layer's `kernels` folder."""
    layers = [folder.parent.name for folder in sorted(Path(__file__).parents[1].glob("*/kernels"))]
    packages = [import_module(f"solverlearn.{layer}.kernels") for layer in layers]
    names = [
        each.name for package in packages for each in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    ]
    values = (value for name in names for value in vars(import_module(name)).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, Kernel)))


def compile_kernels(kernels: list[Kernel[..., Any]], jobs: int | None = None) -> int:
    """Compile those that are not in the cache, and return how many they were."""
    missing = [kernel for kernel in kernels if not kernel.saved]
    futures = [COMPILERS.submit(kernel.name, jobs or available_cores()) for kernel in missing]
    for kernel, future in zip(missing, futures, strict=True):
        if not future.result():
            kernel.compile()
    return len(missing)
