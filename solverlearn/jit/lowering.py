"""The instructions for the intrinsics, and for an element of an array.

numba's general indexing takes forty instructions, which LLVM must then undo.
"""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, compiler_machinery, lowering, typed_passes, types
from numba.core.typing.templates import infer_global, make_concrete_template
from numba.extending import lower_builtin

from solverlearn.jit.intrinsics import first, popcount


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_getitem(self, wanted: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if (element := self._element(array, index)) is None:
            return super().lower_getitem(wanted, expression, array, index, signature)
        scalar = self.typeof(array.name).dtype
        return self.context.cast(self.builder, self.context.unpack_value(self.builder, scalar, element), scalar, wanted)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (element := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        scalar = self.typeof(array.name).dtype
        stored = self.context.cast(self.builder, self.loadvar(value.name), self.typeof(value.name), scalar)
        return self.context.pack_value(self.builder, scalar, stored, element)

    def delvar(self, name: str) -> None:
        """Without reference counts there is nothing to release."""

    def _element(self, array: Any, index: Any) -> Any:
        """Its address, if the array is contiguous and has a whole number for each axis, and bounds go unchecked."""
        builder, array_type, index_type = self.builder, self.typeof(array.name), self.typeof(index.name)
        several = isinstance(index_type, types.BaseTuple)
        kinds = list(index_type) if several else [index_type]
        if not (
            isinstance(array_type, types.Array)
            and array_type.layout == "C"
            and array_type.ndim == len(kinds) > 0
            and all(isinstance(kind, types.Integer) for kind in kinds)
            and not self.context.enable_boundscheck
        ):
            return None
        model, fields = self.context.data_model_manager[array_type], self.loadvar(array.name)
        shape, places, offset = model.get(builder, fields, "shape"), self.loadvar(index.name), None
        for axis, kind in enumerate(kinds):
            length = builder.extract_value(shape, axis)
            place = builder.extract_value(places, axis) if several else places
            place = self.context.cast(builder, place, kind, types.intp if kind.signed else types.uintp)
            if kind.signed:
                place = builder.select(
                    builder.icmp_signed("<", place, place.type(0)), builder.add(place, length), place
                )
            offset = place if offset is None else builder.add(builder.mul(offset, length), place)
        return builder.gep(model.get(builder, fields, "data"), [offset], inbounds=True)


class KernelLowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "kernel_lowering"
    lowering_class = _Lower


def _register_intrinsic(function: Any, emit: Callable[[Any, Any], Any]) -> None:
    typed = types.int64(types.uint64)
    infer_global(function, types.Function(make_concrete_template(function.__name__, function, [typed])))
    lower_builtin(function, types.uint64)(lambda context, builder, signature, values: emit(builder, *values))


compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)(KernelLowering)
_register_intrinsic(popcount, lambda builder, word: builder.ctpop(word))
_register_intrinsic(first, lambda builder, word: builder.cttz(word, cgutils.false_bit))
