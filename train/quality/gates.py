"""The gates that a model must pass, and the comparison with the model that it would replace."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ValidationError, field_validator, model_validator

from model_store.labels import TAGS
from train.config import Section, describe_faults
from train.errors import TrainingError
from train.quality.scoring import MEASURES, Verdict


class Gate(Section):
    name: str
    measure: str
    countries: tuple[str, ...] = ()
    tags: re.Pattern[str] = re.compile(".*")
    near: str | None = None
    least: float = float("-inf")
    most: float = float("inf")

    @field_validator("measure")
    @classmethod
    def _is_known(cls, measure: str) -> str:
        if measure not in MEASURES:
            raise ValueError(f"the measures are {', '.join(MEASURES)}")
        return measure

    def figure(self, verdicts: Sequence[Verdict]) -> float | None:
        own = [verdict for verdict in verdicts if not self.countries or verdict.row.country in self.countries]
        return MEASURES[self.measure]([v for v in own if self.tags.fullmatch(" ".join(v.row.tags))])


class Gates(Section):
    tag_spans: int = 0
    tag_f1: float = 0
    most_loss: float
    enough: int
    gates: tuple[Gate, ...] = ()

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if unknown := {gate.near for gate in self.gates} - {None, *(gate.name for gate in self.gates)}:
            raise ValueError(f"near names no gate: {unknown.pop()}")
        return self


class Outcome(NamedTuple):
    finding: str
    passed: bool


def load_gates(path: Path) -> Gates:
    try:
        return Gates.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise TrainingError(f"The gates in {path} are not valid: {describe_faults(error)}.") from error
    except (OSError, ValueError) as error:
        raise TrainingError(f"Cannot read the gates in {path}: {error}.") from error


def check_gates(gates: Gates, verdicts: Sequence[Verdict], summary: dict[str, Any]) -> Iterator[Outcome]:
    figures = {gate.name: gate.figure(verdicts) for gate in gates.gates}
    for gate in gates.gates:
        figure, origin = figures[gate.name], figures[gate.near] if gate.near else 0.0
        if figure is None or origin is None:
            yield Outcome(f"{gate.name}: no validation rows", False)
            continue
        distance = f", {abs(figure - origin):.2f} from {gate.near}" if gate.near else ""
        bounds = [f"at {bound} {getattr(gate, bound)}" for bound in ("least", "most") if bound in gate.model_fields_set]
        finding = f"{gate.name}: {gate.measure} {figure}{distance} ({', '.join(bounds)})"
        yield Outcome(finding, gate.least <= abs(figure - origin) <= gate.most)
    for tag in TAGS:
        scores = summary["tags"].get(tag, {"spans": 0, "f1": 0})
        finding = f"{tag}: F1 {scores['f1']} on {scores['spans']} spans (at least {gates.tag_f1} on {gates.tag_spans})"
        yield Outcome(finding, scores["spans"] >= gates.tag_spans and scores["f1"] >= gates.tag_f1)


def find_losses(gates: Gates, summary: dict[str, Any], current: dict[str, Any]) -> Iterator[str]:
    """The locales and tags on which a model is clearly worse than the `current` one, on the same rows."""
    for group, count, measure in (("locales", "rows", "right"), ("tags", "spans", "f1")):
        for name, before in current[group].items():
            if before[count] >= gates.enough and before[measure] - summary[group][name][measure] > gates.most_loss:
                yield f"{name}: {measure} falls from {before[measure]} to {summary[group][name][measure]}"
