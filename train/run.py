"""A run's folder: its settings, and what each step leaves for the next."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from model_store.bundle import LEXICON, TOKENIZER, load_encoder
from model_store.encoder import Encoder
from train.config import BUILT_IN, Config
from train.errors import TrainingError

_CONFIG = "config.json"
_COUNTRIES = "countries.txt"
_GATES = "gates.toml"


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config

    @classmethod
    def start(cls, folder: Path, config: Config, gates: Path | None = None) -> Self:
        """Fixes a new run's settings and gates, or opens the run that has these settings."""
        if (folder / _CONFIG).exists():
            if cls.open(folder).config != config:
                raise TrainingError(f"{folder} holds a run with other settings. Name a new folder.")
        elif folder.exists() and any(folder.iterdir()):
            raise TrainingError(f"{folder} is not empty and holds no run. Name a new folder.")
        else:
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(gates or BUILT_IN.parent / _GATES, folder / _GATES)
            (folder / _CONFIG).write_text(config.model_dump_json(indent=1), encoding="utf-8")
        return cls(folder, config)

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            return cls(folder, Config.model_validate_json((folder / _CONFIG).read_bytes()))
        except (OSError, ValidationError) as error:
            raise TrainingError(f"{folder} holds no run. Start one with `waypost-train corpus` or `all`.") from error

    @property
    def corpus(self) -> Path:
        return self.folder / "corpus"

    @property
    def tokenizer(self) -> Path:
        return self.folder / TOKENIZER

    @property
    def lexicon(self) -> Path:
        return self.folder / LEXICON

    @property
    def countries(self) -> Path:
        return self.folder / _COUNTRIES

    @property
    def gates(self) -> Path:
        return self.folder / _GATES

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.pt"

    @property
    def metrics(self) -> Path:
        return self.folder / "metrics.jsonl"

    @property
    def bundle(self) -> Path:
        return self.folder / "bundle"

    def encoder(self) -> Encoder:
        if not self.tokenizer.exists():
            raise TrainingError(f"{self.folder} has no tokenizer yet. Run `waypost-train tokenizer` first.")
        return load_encoder(self.folder, self.countries.read_text(encoding="utf-8").split())
