"""The base of every section of params.yaml. A field's docstring is its comment there."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

DECIDES = "decides"
"""Marks a parameter that acts on stored signals only. Changing it measures nothing again."""
LIMIT = "limit"
"""Marks a bound on the signal of the same name. `null` turns it off."""

Count = Annotated[Annotated[int, Field(ge=0)] | None, DECIDES, LIMIT]
Number = Annotated[Annotated[float, Field(ge=0)] | None, DECIDES, LIMIT]
Share = Annotated[Annotated[float, Field(ge=0, le=1)] | None, DECIDES, LIMIT]
type OneOrMore[Item] = Annotated[list[Item], BeforeValidator(lambda one: [one] if isinstance(one, str) else one)]


class Limit(NamedTuple):
    """A parameter `min_x` or `max_x`, which bounds the signal `x`. `verse.min_x` does so for verse only."""

    rule: str
    bound: float
    description: str

    @property
    def signal(self) -> str:
        return self.rule.rpartition(".")[2][4:]

    @property
    def scope(self) -> str:
        return self.rule.rpartition(".")[0]

    @property
    def is_minimum(self) -> bool:
        return self.rule.rpartition(".")[2].startswith("min_")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    def measuring(self) -> dict[str, Any]:
        """The parameters that affect measuring, and so name its cached results."""
        values = {name: value for name, value in self if DECIDES not in type(self).model_fields[name].metadata}
        return _measuring(values)

    def listed(self) -> Iterator[tuple[str, Any]]:
        """The parameters that a new params.yaml shows. The others can be set all the same."""
        return iter(self)

    def limits(self) -> Iterator[Limit]:
        """The limits that are switched on, in the order in which they are tried."""
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Section):
                yield from value.limits()
            elif name.startswith(("min_", "max_")) and LIMIT in field.metadata and value is not None:
                yield Limit(name, value, field.description or "")


def _measuring(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _measuring(item) for name, item in value.items()}
    return value.measuring() if isinstance(value, Section) else value


def flatten(values: Mapping[str, Any], branches: bool = False) -> Iterator[tuple[str, Any]]:
    """Dotted keys and their values."""
    for key, value in values.items():
        if branches or not isinstance(value, Mapping):
            yield str(key), value
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", leaf) for inner, leaf in flatten(value, branches))
