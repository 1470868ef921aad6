"""`solverlearn compile`."""

import pkgutil
from contextlib import ExitStack
from importlib import import_module

from solverlearn.cli import flags
from solverlearn.cli.terminal import say
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.phrases import counted
from solverlearn.solvers.child import Child, available_cores, listen, parent


def compile(jobs: flags.Jobs = None) -> None:
    """Compile all kernels now, so that no later run waits for one."""
    from solverlearn.solvers.kernels import KERNELS

    for package in map(import_module, ("solverlearn.search", "solverlearn.proofs")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    names = [name for name in KERNELS if name.startswith("solverlearn.")]
    with ExitStack() as stack:
        children = [Child(serve, Deadline()) for _ in names[: jobs or available_cores()]]
        for child in children:
            stack.callback(child.stop)
        turns = list(zip(names, children * len(names), strict=False))
        for name, child in turns:
            child.send(name)
        try:
            compiled, saved = zip(*(child.reply() for _, child in turns), strict=True)
        except EOFError:
            raise LimitError("a process that compiles kernels died, perhaps for want of memory") from None
    if not all(saved):
        raise InputError("the kernels could not be saved; set NUMBA_CACHE_DIR to a writable folder with room in it")
    say(f"All {counted(len(names), 'kernel')} are ready; {sum(compiled) or 'none'} had to be compiled.")


def serve() -> None:
    """A child's main function. For each kernel that it is sent, it replies whether it compiled and saved it."""
    from solverlearn.solvers.kernels import KERNELS

    messages, send = parent()
    for name in iter(listen(messages).get, None):
        import_module(name.partition(":")[0])
        KERNELS[name].prepare()
        send((KERNELS[name].was_compiled, KERNELS[name].is_saved))
