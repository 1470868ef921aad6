"""How numba compiles a kernel: LLVM optimises it once, together with its helpers.

Left to itself, numba optimises each function three times and makes machine code of it, and does all that again in each
function that calls it. It also looks in each for features of Python that no kernel uses.
"""

import copy
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler, typed_passes, types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from solverlearn.jit.lowering import KernelLowering

OPTIONS: dict[str, Any] = {
    "nopython": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
    "_nrt": False,  # No reference counts, and so no allocation.
}
_NEEDLESS_PASSES = {
    "LiteralPropagation",
    "dead_branch_prune",
    "find_literally",
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "literal_unroll",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "rewrite_dynamic_raises",
    "rewrite_semantic_constants",
    "with_lifting",
}


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    unrolls = False

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._final_module.data_layout

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:  # A helper: once inlined, it can be dropped.
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(speed_level=3 if self.unrolls else 2)
        tuning.loop_vectorization, tuning.loop_unrolling, tuning.loop_interleaving = True, self.unrolls, self.unrolls
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _UnrollingLibrary(_KernelLibrary):
    unrolls = True


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    library = _KernelLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.library, state.typingctx = self.library(state.targetctx.codegen(), function.__name__), _typing_context()
        state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            (KernelLowering if each is typed_passes.NativeLowering else each, description)
            for each, description in pipeline.passes
            if each.name() not in _NEEDLESS_PASSES
        ]
        pipeline.finalize()
        return [pipeline]


class UnrollingCompiler(KernelCompiler):
    library = _UnrollingLibrary


class _HelperCompiler(KernelCompiler):
    library = _HelperLibrary


@cache
def _typing_context() -> Any:
    """numba's, with a memory: type inference asks the same few questions thousands of times."""
    original = cpu_target.typing_context
    context, typed = copy.copy(original), cache(lambda *call: original.resolve_function_type(*call, {}))
    context.resolve_function_type = lambda function, arguments, keywords: (
        original.resolve_function_type(function, arguments, keywords) if keywords else typed(function, tuple(arguments))
    )
    context.resolve_getattr, context.resolve_setitem = cache(original.resolve_getattr), cache(original.resolve_setitem)
    return context


@cache
def register_helper(name: object, function: Callable[..., Any]) -> None:
    """Let a call of `name` in compiled code run this function. Constant arguments do not make a version each."""

    @cache
    def translated(arguments: tuple[Any, ...]) -> Any:
        flags, contexts = compiler.Flags(), (cpu_target.typing_context, cpu_target.target_context)
        cpu_target.options.parse_as_flags(flags, OPTIONS)
        flags.no_compile = flags.no_cpython_wrapper = True
        return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, pipeline_class=_HelperCompiler)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = name

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            return None if keywords else translated(tuple(map(types.unliteral, arguments))).signature

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = translated(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    infer_global(name, types.Function(Typing))
    lower_builtin(name, types.VarArg(types.Any))(call)
