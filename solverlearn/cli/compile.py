"""`solverlearn compile`."""

from solverlearn.cli import flags
from solverlearn.cli.terminal import say
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted


def compile(jobs: flags.Jobs = None) -> None:
    """Compile all kernels now, so that no later run waits for one."""
    from solverlearn.engine.precompiling import all_kernels, compile_kernels

    kernels = all_kernels()
    new = compile_kernels(kernels, jobs)
    if not all(kernel.saved for kernel in kernels):
        raise InputError("the kernels could not be saved; set NUMBA_CACHE_DIR to a writable folder with room in it")
    say(f"All {counted(len(kernels), 'kernel')} are ready; {new or 'none'} had to be compiled.")
