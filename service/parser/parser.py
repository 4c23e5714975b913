"""Parses addresses, a batch at a time."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from model_store.bundle import SHIPPED_BUNDLE, Bundle, load_bundle
from model_store.encoder import Encoded
from model_store.labels import Field, Reading, Span
from service.parser.crf import FORBIDDEN, Decoded, Decoder
from service.parser.session import Device, open_session, runs_on_cuda

# Words in one run of the model. Small runs stay in the processor's cache; a GPU wants large ones.
_WORDS_PER_RUN = {"cpu": 512, "cuda": 16_384}
_CONFIDENCE_DIGITS = 4
_LEAST_COUNTRY_PROBABILITY = 0.005
# A hint is also a prior on the country. The tagger alone is too sure that a "Hauptstrasse" is in Germany, where most
# of its streets came from.
_HINT_ODDS = 20
_OTHER_READINGS = 3
_LEAST_READING_ODDS = 0.003
# The next-best readings of a longer text differ in a word or two of many, and say nothing new.
_MOST_REREAD_CHARACTERS = 150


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
        self._country_ids: dict[str | None, int] = {code: index for index, code in enumerate(self.countries)}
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

    def parse(
        self,
        texts: Sequence[str],
        country_hints: Sequence[str | None] | None = None,
        fields: Mapping[int, Sequence[Field]] | None = None,
    ) -> list[Parse]:
        """`fields` has those of the texts that have any, by the text's index."""
        encoded = self._encoder.encode(texts, country_hints)
        emissions, countries = self._run_model(encoded)
        for index, own_fields in (fields or {}).items():
            words = slice(*encoded.words.bounds[index : index + 2])
            self._confine(emissions[words], encoded.words.starts[words], own_fields)
        decoded = self._decoder.decode(emissions, encoded.words.bounds)
        confidences = decoded.confidences.round(_CONFIDENCE_DIGITS).tolist()
        likeliest = self._likeliest_countries(countries, country_hints or ())
        return [
            Parse(texts[i], spans, self.countries[likeliest[i]] if spans else None, confidences[i], countries[i])
            for i, spans in enumerate(self._spans(texts, decoded, encoded.words.starts, encoded.words.ends))
        ]

    def other_readings(self, parse: Parse, country_hint: str | None = None) -> list[Reading]:
        """The next-best ways to tag a parsed text, as far as they are plausible."""
        if parse.confidence > 1 - _LEAST_READING_ODDS or len(parse.text) > _MOST_REREAD_CHARACTERS:
            return []
        encoded = self._encoder.encode([parse.text], [country_hint])
        paths, scores = self._decoder.best_paths(self._run_model(encoded)[0], 1 + _OTHER_READINGS)
        log_odds = [odds for odds in (scores[1:] - scores[0]).tolist() if odds >= math.log(_LEAST_READING_ODDS)]
        count = len(log_odds)
        # Emissions that allow only one path make the decoder cut that path into spans.
        is_on_path = paths[1 : 1 + count].reshape(-1, 1) == np.arange(len(self._tags))
        forced = np.where(is_on_path, 0, FORBIDDEN).astype(np.float32)
        decoded = self._decoder.decode(forced, np.arange(count + 1) * paths.shape[1])
        starts, ends = np.tile(encoded.words.starts, count), np.tile(encoded.words.ends, count)
        return list(map(Reading, self._spans([parse.text] * count, decoded, starts, ends), log_odds))

    def likely_countries(self, parse: Parse) -> dict[str, float]:
        """The countries that the tagger finds plausible, with their probabilities."""
        probabilities = parse.country_probabilities
        likely = (probabilities >= _LEAST_COUNTRY_PROBABILITY).nonzero()[0].tolist()
        return {self.countries[index]: float(probabilities[index]) for index in likely}

    def _likeliest_countries(self, probabilities: NDArray[np.float32], hints: Sequence[str | None]) -> list[int]:
        likeliest = probabilities.argmax(axis=1).tolist()
        for index, hint in enumerate(hints):
            if (hinted := self._country_ids.get(hint)) is not None:
                own = probabilities[index]
                likeliest[index] = hinted if own[hinted] * _HINT_ODDS >= own[likeliest[index]] else likeliest[index]
        return likeliest

    def _confine(self, emissions: NDArray[np.float32], starts: NDArray, fields: Sequence[Field]) -> None:
        """Forbids the labels that contradict the fields. Begin labels have odd ids, and inside labels even ones."""
        for tags, start, end in fields:
            own = emissions[slice(*starts.searchsorted([start, end]))]
            own[:, [tag not in tags and (tag != "" or len(tags) == 1) for tag in self._tags]] = FORBIDDEN
            own[:1, 2::2] = FORBIDDEN
            if len(tags) == 1:
                own[1:, 1::2] = FORBIDDEN

    def _spans(self, texts: Sequence[str], decoded: Decoded, starts: NDArray, ends: NDArray) -> list[list[Span]]:
        found = list(
            zip(
                decoded.labels[decoded.first_words].tolist(),
                starts[decoded.first_words].tolist(),
                ends[decoded.last_words].tolist(),
                decoded.span_confidences.round(_CONFIDENCE_DIGITS).tolist(),
                strict=True,
            )
        )
        return [
            [
                Span(self._tags[label], text[start:end], start, end, sure)
                for label, start, end, sure in found[first:last]
            ]
            for text, (first, last) in zip(texts, pairwise(decoded.span_bounds.tolist()), strict=True)
        ]

    def _run_model(self, encoded: Encoded) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        emissions = np.empty((len(encoded.pieces), len(self._tags)), np.float32)
        countries = np.zeros((len(encoded.words.bounds) - 1, len(self.countries)), np.float32)
        for texts, rows in encoded.groups(_WORDS_PER_RUN[self.device]):
            emissions[rows], countries[texts] = self._session.run(["emissions", "countries"], encoded.inputs(rows))
        return emissions, countries
