"""The model bundle: a folder of files that a manifest names and checks."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from model_store.encoder import Encoder
from model_store.labels import LABELS
from model_store.lexicon import Lexicon
from model_store.text.folding import FOLDING_VERSION

FORMAT_VERSION = 1
SHIPPED_BUNDLE = Path(__file__).parent / "shipped"

Precision = Literal["int8", "fp16"]

MANIFEST = "manifest.json"
GRAPHS: dict[Precision, str] = {"int8": "tagger.int8.onnx", "fp16": "tagger.fp16.onnx"}
TOKENIZER = "tokenizer.model"
TRANSITIONS = "transitions.npy"
LEXICON = "lexicon.npz"
FILES = (*GRAPHS.values(), TOKENIZER, TRANSITIONS, LEXICON)


class BundleError(Exception):
    """A bundle cannot be used. The message says why, in words fit for a user."""


@dataclass(frozen=True)
class Bundle:
    folder: Path
    encoder: Encoder
    labels: tuple[str, ...]
    transitions: NDArray[np.float32]
    """Scores from label to label. One more row holds the start of a text, and one more column its end."""
    training: dict[str, Any]
    """How the model was built. Serving does not read it."""

    def graph(self, precision: Precision) -> Path:
        return self.folder / GRAPHS[precision]


def load_bundle(folder: Path = SHIPPED_BUNDLE) -> Bundle:
    manifest = _read_manifest(folder)
    for name in FILES:
        try:
            intact = _file_checksum(folder / name) == manifest["files"][name]
        except OSError as error:
            raise BundleError(f"The model bundle {folder} is damaged: {name}: {error.strerror}.") from error
        if not intact:
            raise BundleError(f"The model bundle {folder} is damaged: {name} does not match its checksum.")
    return Bundle(
        folder=folder,
        encoder=load_encoder(folder, manifest["countries"]),
        labels=tuple(manifest["labels"]),
        transitions=np.load(folder / TRANSITIONS),
        training=manifest["training"],
    )


def load_encoder(folder: Path, countries: list[str]) -> Encoder:
    tokenizer = SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
    return Encoder(tokenizer, Lexicon.load(folder / LEXICON), countries)


def write_manifest(folder: Path, countries: list[str], training: dict[str, Any]) -> None:
    """Seals a folder that already holds the bundle's other files."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "folding_version": FOLDING_VERSION,
        "files": {name: _file_checksum(folder / name) for name in FILES},
        "training": training,
        "labels": LABELS,
        "countries": countries,
    }
    text = json.dumps(manifest | {"checksum": _manifest_checksum(manifest)}, indent=1)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
    except OSError as error:
        raise BundleError(f"{folder} is not a model bundle folder: {MANIFEST}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise BundleError(f"The model bundle {folder} is damaged: {MANIFEST} is not a valid manifest.") from error
    if version != FORMAT_VERSION:
        raise BundleError(f"The model bundle {folder} has format {version}; this Waypost reads {FORMAT_VERSION}.")
    if manifest.pop("checksum", None) != _manifest_checksum(manifest):
        raise BundleError(f"The model bundle {folder} is damaged: {MANIFEST} does not match its checksum.")
    if manifest["folding_version"] != FOLDING_VERSION:
        raise BundleError(
            f"The model bundle {folder} was built with text folding {manifest['folding_version']}; "
            f"this Waypost uses {FOLDING_VERSION}."
        )
    if tuple(manifest["labels"]) != LABELS[: len(manifest["labels"])]:
        raise BundleError(f"The model bundle {folder} has tags that this Waypost does not know. Upgrade Waypost.")
    return manifest


def _manifest_checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
