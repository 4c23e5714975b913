"""Parses addresses, a batch at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from model_store.bundle import SHIPPED_BUNDLE, Bundle, load_bundle
from model_store.encoder import Encoded
from model_store.labels import Span
from service.parser.crf import Decoder
from service.parser.session import Device, open_session, runs_on_cuda

# Words in one run of the model. Small runs stay in the processor's cache; a GPU wants large ones.
_WORDS_PER_RUN = {"cpu": 512, "cuda": 16_384}
_CONFIDENCE_DIGITS = 4
_LEAST_COUNTRY_PROBABILITY = 0.005


class Parse(NamedTuple):
    text: str
    spans: list[Span]
    country_code: str | None
    """The likeliest country, or None for a text with no address part."""
    confidence: float
    country_probabilities: NDArray[np.float32]
    """In the order of `Parser.countries`."""


class Parser:
    """Safe to call from several threads."""

    def __init__(self, bundle: Bundle, session: InferenceSession) -> None:
        self.countries = bundle.encoder.countries
        self.device = "cuda" if runs_on_cuda(session) else "cpu"
        self._encoder = bundle.encoder
        self._session = session
        self._decoder = Decoder(bundle.transitions, bundle.labels)
        self._tags = [label[2:] for label in bundle.labels]

    @classmethod
    def load(cls, folder: Path | None = None, device: Device = "auto") -> Self:
        """Raises `BundleError` or `DeviceError`. The parser comes back warm, with its loops compiled."""
        bundle = load_bundle(folder or SHIPPED_BUNDLE)
        parser = cls(bundle, open_session(bundle, device))
        parser.parse(["1 Main St"])
        return parser

    def parse(self, texts: Sequence[str], country_hints: Sequence[str | None] | None = None) -> list[Parse]:
        encoded = self._encoder.encode(texts, country_hints)
        emissions, countries = self._run_model(encoded)
        decoded = self._decoder.decode(emissions, encoded.words.bounds)

        span_fields = list(
            zip(
                decoded.labels[decoded.first_words].tolist(),
                encoded.words.starts[decoded.first_words].tolist(),
                encoded.words.ends[decoded.last_words].tolist(),
                decoded.span_confidences.round(_CONFIDENCE_DIGITS).tolist(),
                strict=True,
            )
        )
        bounds = decoded.span_bounds.tolist()
        confidences = decoded.confidences.round(_CONFIDENCE_DIGITS).tolist()
        likeliest = countries.argmax(axis=1).tolist()
        parses = []
        for index, text in enumerate(texts):
            spans = [
                Span(self._tags[label], text[start:end], start, end, confidence)
                for label, start, end, confidence in span_fields[bounds[index] : bounds[index + 1]]
            ]
            country = self.countries[likeliest[index]] if spans else None
            parses.append(Parse(text, spans, country, confidences[index], countries[index]))
        return parses

    def likely_countries(self, parse: Parse) -> dict[str, float]:
        """The countries that the tagger finds plausible, with their probabilities."""
        probabilities = parse.country_probabilities
        likely = (probabilities >= _LEAST_COUNTRY_PROBABILITY).nonzero()[0].tolist()
        return {self.countries[index]: float(probabilities[index]) for index in likely}

    def _run_model(self, encoded: Encoded) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        emissions = np.empty((len(encoded.pieces), len(self._tags)), np.float32)
        countries = np.zeros((len(encoded.words.bounds) - 1, len(self.countries)), np.float32)
        for texts, rows in encoded.groups(_WORDS_PER_RUN[self.device]):
            emissions[rows], countries[texts] = self._session.run(["emissions", "countries"], encoded.inputs(rows))
        return emissions, countries
