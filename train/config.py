"""A run's settings, read from TOML."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from train.errors import TrainingError

BUILT_IN = Path(__file__).parent / "configs"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(Section):
    kind: Literal["openaddresses", "ban", "nad", "tiger", "labelled", "usaddress", "names", "gazetteer"]
    weight: NonNegativeFloat
    """The source's share of the rows. With 0 it only lends its streets, suburbs and venues to later sources."""
    path: str = ""
    """A file or a glob pattern, relative to the data folder."""
    country: str = ""
    """An ISO code. For the gazetteer, several with spaces between them, or none for the whole world."""
    district: Literal["suburb", "county", "ignore"] = "ignore"
    """What an OpenAddresses file holds under DISTRICT."""
    region: Literal["region", "county"] = "region"
    """What it holds under REGION."""
    part: Literal["street", "suburb", "venue"] = "street"
    """What a list of names holds."""

    @property
    def name(self) -> str:
        return self.path or f"{self.kind} {self.country}".strip()

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.kind != "gazetteer" and not self.path:
            raise ValueError(f"a source of the kind {self.kind} needs a path")
        if self.kind in ("openaddresses", "names") and not self.country:
            raise ValueError(f"a source of the kind {self.kind} needs a country")
        return self


class CorpusConfig(Section):
    rows: PositiveInt
    seed: int = 1
    validation_share: float = Field(default=0.02, gt=0, lt=1)
    keep_out: tuple[str, ...] = ()
    """JSON-lines files or patterns in the data folder. No row with one of their texts enters the corpus."""
    sources: tuple[Source, ...]

    @model_validator(mode="after")
    def _has_weight(self) -> Self:
        if not any(source.weight for source in self.sources):
            raise ValueError("no source has a weight above 0")
        return self


class ModelConfig(Section):
    pieces: PositiveInt = 20_000
    piece_width: PositiveInt = 40
    width: PositiveInt = 96
    layers: PositiveInt = 2
    heads: PositiveInt = 2
    feed_forward: PositiveInt = 192
    learned_crf: bool = True
    postcode_anchor: bool = True
    lexicon: bool = True
    locale_film: bool = False

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


class FitConfig(Section):
    steps: PositiveInt
    batch_words: PositiveInt = 2048
    learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.03
    word_dropout: float = Field(default=0.06, ge=0, lt=1)
    evidence_dropout: float = Field(default=0.05, ge=0, lt=1)
    without: tuple[str, ...] = ()
    """Tags whose rows are left out, for ablations."""
    checkpoint_steps: PositiveInt = 5000
    seed: int = 1


class Config(Section):
    corpus: CorpusConfig
    model: ModelConfig = ModelConfig()
    fit: FitConfig


def load_config(name: str) -> Config:
    """Reads a built-in config by name, or a file. `extends = NAME` starts from another config's settings."""
    try:
        return Config.model_validate(_read(name))
    except ValidationError as error:
        raise TrainingError(f"The config {name} is not valid: {describe_faults(error)}.") from error


def describe_faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ") for fault in error.errors()
    )


def _read(name: str, seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    built_in = BUILT_IN / f"{name}.toml"
    path = built_in if built_in.is_file() else (seen[-1].parent if seen else Path()) / name
    if path.resolve() in seen:
        raise TrainingError(f"The config {path} extends itself.")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        names = ", ".join(sorted(file.stem for file in BUILT_IN.glob("*.toml")))
        raise TrainingError(f"Cannot read the config {path}: {error}. The built-in configs are {names}.") from error
    base = _read(str(settings.pop("extends")), (*seen, path.resolve())) if "extends" in settings else {}
    for key, section in settings.items():
        base[key] = base.get(key, {}) | section if isinstance(section, dict) else section
    return base
