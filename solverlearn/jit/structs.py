"""A kernel takes a named tuple as a pointer to its fields.

numba would pass one by value, which for twenty arrays is some 150 machine arguments. Copying those at each call and
each mention made up most of the code that it had to compile.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)


class Struct(types.Type):  # type: ignore[misc]
    def __init__(self, fields: Any) -> None:
        """`fields` is numba's own type for the named tuple."""
        self.fields = fields
        super().__init__(f"Struct({fields})")

    @property
    def key(self) -> Any:
        return self.fields


def struct_of(named_tuple: type, fields: tuple[Any, ...]) -> Struct:
    """The type of a named tuple with these fields. From now on, kernels take all of its class in this way."""
    typeof_impl.register(named_tuple, _type_of)
    return Struct(types.BaseTuple.from_types(fields, named_tuple))


def _type_of(value: tuple[Any, ...], context: Any) -> Struct:
    return Struct(typeof_impl.dispatch(tuple)(value, context))


class _Pointer(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, struct: Struct) -> None:
        super().__init__(manager, struct, manager.lookup(struct.fields).get_value_type().as_pointer())


class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = Struct

    def generic_resolve(self, struct: Struct, name: str) -> Any:
        return dict(zip(struct.fields.fields, struct.fields, strict=True)).get(name)


def _read_field(context: Any, builder: Any, struct: Struct, pointer: Any, name: str) -> Any:
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, struct.fields.fields.index(name)))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))  # So that it can be moved out of loops.
    return field


def _unbox(struct: Struct, value: Any, unboxing: Any) -> Any:
    fields = unboxing.unbox(struct.fields, value)
    return NativeValue(cgutils.alloca_once_value(unboxing.builder, fields.value), fields.is_error, fields.cleanup)


register_model(Struct)(_Pointer)
infer_getattr(_FieldTypes)
lower_getattr_generic(Struct)(_read_field)
unbox(Struct)(_unbox)
