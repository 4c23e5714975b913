"""The file formats, and how a file's name says which it has."""

from pathlib import Path
from typing import Literal, get_args

from service.errors import InvalidRequest

InputFormat = Literal["csv", "tsv", "xlsx", "parquet", "jsonl", "lines"]
OutputFormat = Literal["csv", "tsv", "xlsx", "parquet", "jsonl", "geojson"]

BINARY_FORMATS = ("xlsx", "parquet")
STANDARD_STREAM = Path("-")

_SUFFIXES: dict[str, InputFormat] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}


def is_gzip_name(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def named_format(path: Path) -> InputFormat | None:
    return _SUFFIXES.get(_suffix(path))


def output_format(output: Path | None, source: InputFormat) -> OutputFormat:
    """What the output's name says, or else the input's format where that can hold the results."""
    suffix = _suffix(output) if output else ""
    if suffix == ".geojson":
        return "geojson"
    if suffix not in (*_SUFFIXES, "", ".txt") and (suffix, source) != (".json", "jsonl"):
        choices = ", ".join(get_args(OutputFormat))
        raise InvalidRequest(f"Cannot write a {suffix!r} file. End its name in one of {choices}, or give --to.")
    chosen = _SUFFIXES.get(suffix) or ("csv" if source in BINARY_FORMATS else source)
    return "csv" if chosen == "lines" else chosen


def _suffix(path: Path) -> str:
    return (Path(path.stem) if is_gzip_name(path) else path).suffix.lower()
