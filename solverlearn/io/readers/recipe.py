"""What a result remembers about its data file, so that it can read that file again, and others like it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from solverlearn.core.errors import InputError
from solverlearn.io.readers.options import FILE_OPTIONS, ReadOptions

_LISTS = {"left_out": int, "missing": str, "percentages": str}


@dataclass(frozen=True)
class Recipe:
    """Positions count from 1. Everything is unset for a result that was learned from arrays."""

    named: bool | None = None
    """Whether the file named its columns."""
    width: int | None = None
    label: int | None = None
    weight: int | None = None
    weight_name: str | None = None
    left_out: tuple[int, ...] | None = None
    percentages: tuple[str, ...] | None = None
    """The features whose numbers had a percent sign."""
    categories: dict[str, list[str]] | None = None
    """The values of each feature that has only a few."""
    spellings: dict[str, dict[str, str]] | None = None
    """For such a feature, the texts that were read as another: `Y` as `yes`."""

    # The rest is what the user said about the file; what was worked out is worked out again.
    header: bool | None = None
    missing: tuple[str, ...] | None = None
    skip: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    input_format: str | None = None
    sheet: str | int | None = None

    def options(self) -> ReadOptions:
        return ReadOptions(**{name: value for name in FILE_OPTIONS if (value := getattr(self, name)) is not None})

    def to_json(self) -> dict[str, Any]:
        stated = {name: value for name, value in asdict(self).items() if value is not None}
        return {name: list(value) if name in _LISTS else value for name, value in stated.items()}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Recipe":
        """The data may come from anyone's file. Keys that a later version added are passed over."""
        values = {}
        for field in fields(Recipe):
            value = data.get(field.name)
            if field.name in _LISTS and isinstance(value, list | tuple):
                value = tuple(value)
                valid = all(type(item) is _LISTS[field.name] for item in value)
            elif field.name == "categories":
                valid = value is None or (isinstance(value, dict) and all(map(_is_texts, value.values())))
            elif field.name == "spellings":
                valid = value is None or (isinstance(value, dict) and all(map(_is_text_by_text, value.values())))
            else:
                valid = value is None or (field.name not in _LISTS and isinstance(value, field.type))  # type: ignore[arg-type]
            if not valid:
                raise InputError(f"the result is damaged: reading.{field.name} has the wrong type")
            values[field.name] = value
        return Recipe(**values)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_text_by_text(value: object) -> bool:
    return isinstance(value, dict) and _is_texts([*value, *value.values()])
