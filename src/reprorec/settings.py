"""The base of all settings, and their errors in one line each."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_serializer, model_validator

from reprorec.errors import ReprorecError, unknown


class Settings(BaseModel):
    """Frozen values that refuse unknown keys. A field's docstring is its documentation."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, values: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in values if isinstance(values, dict) else ():
            if key not in valid:
                raise ValueError(unknown("key", key, valid))
        return values

    @model_serializer(mode="wrap", when_used="json")
    def _sort_sets(self, dump: Any) -> Any:
        """A set's order changes from process to process, and jobs are named after this dump."""
        sets = {key for key, value in self if isinstance(value, set | frozenset)}
        return {key: sorted(v, key=str) if key in sets else v for key, v in dump(self).items()}

    @classmethod
    def parse(cls, values: Any, where: str = "") -> Self:
        """Validate `values`. An error names the first faulty key, below the key `where`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(str(part) for part in (where, *fault["loc"]) if part != "")
            reason = fault["msg"].removeprefix("Value error, ")
            if fault["type"] not in ("value_error", "missing"):
                reason += f", not {fault['input']!r}"
            raise ReprorecError(f"{key}: {reason}" if key else reason) from None
