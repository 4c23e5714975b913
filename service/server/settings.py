"""All that `waypost serve` is told."""

from dataclasses import dataclass
from pathlib import Path

from service.api.settings import ApiSettings
from service.loading import DeviceName


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    workers: int
    device: DeviceName
    model: Path | None
    gazetteer: Path | None
    drain_seconds: int
    keep_alive_seconds: int
    api: ApiSettings
