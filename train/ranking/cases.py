"""Queries with their right answers, as JSON lines."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from resolver.geometry import Point
from resolver.sources.tables import read_json_lines
from train.config import describe_faults
from train.errors import TrainingError
from train.files import staged

NEAR_KM = 25.0


class Case(BaseModel):
    """A text with no point names no place."""

    text: str = Field(min_length=1)
    lat: float | None = Field(default=None, ge=-90, le=90)
    lon: float | None = Field(default=None, ge=-180, le=180)
    km: float = NEAR_KM
    """How near the point a right answer lies."""
    country: str | None = None
    locality: str | None = None
    area: str | None = None
    """The layer of the county, region or country that the text asks for."""
    is_surveyed: bool = False
    """Whether the point is the address's own, and not its town's."""

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("lat and lon must be given together")
        return self

    @property
    def point(self) -> Point | None:
        return None if self.lat is None or self.lon is None else Point(self.lat, self.lon)


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, row in enumerate(read_json_lines(path), 1):
        try:
            cases.append(Case.model_validate(row or {}))
        except ValidationError as error:
            raise TrainingError(f"Row {number} of {path} is not a query: {describe_faults(error)}.") from error
    if not cases:
        raise TrainingError(f"{path} has no queries.")
    return cases


def write_cases(cases: Iterable[Case], path: Path) -> None:
    with staged(path) as draft, draft.open("w", encoding="utf-8") as lines:
        for case in cases:
            print(json.dumps(case.model_dump(exclude_defaults=True), ensure_ascii=False), file=lines)
