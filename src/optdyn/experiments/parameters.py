"""The base of every experiment's `Params`. It imports only pydantic, to load quickly."""

from itertools import pairwise
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo, field_validator


class Parameters(BaseModel):
    """An experiment's parameters: frozen, finite, and with no unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        # YAML reads `yes` and `on` as true, which pydantic would go on to read as 1.
        annotation = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and annotation in (int, float):
            raise ValueError("should be a number")
        return value


def _check_schedule(changes: list[tuple[int, float]]) -> list[tuple[int, float]]:
    steps = [step for step, _ in changes]
    if not steps or steps[0] != 0 or any(late <= early for early, late in pairwise(steps)):
        raise ValueError("should be a list of [step, value] whose steps start at 0 and increase")
    return changes


# A list and not a mapping, because configuration files merge mappings and replace lists.
Schedule = Annotated[list[tuple[int, float]], AfterValidator(_check_schedule)]
