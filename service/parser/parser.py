"""Parses addresses, a batch at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from model_store.bundle import SHIPPED_BUNDLE, Bundle, load_bundle
from model_store.encoder import Encoded
from model_store.labels import Field, Reading, Span
from model_store.word_batch import WordBatch
from service.parser.crf import Decoded, Decoder
from service.parser.session import Device, open_session, runs_on_cuda
from service.parser.viterbi import FORBIDDEN

# Words in one run of the model. Small runs stay in the processor's cache; a GPU wants large ones.
_WORDS_PER_RUN = {"cpu": 1024, "cuda": 16_384}
_LEAST_COUNTRY_PROBABILITY = 0.005
# A hint is also a prior on the country. The tagger alone is too sure that a "Hauptstrasse" is in Germany, where most
# of its streets came from.
_HINT_ODDS = 20
_OTHER_READINGS = 3
_LEAST_READING_ODDS = 0.003
# The next-best readings of a longer text differ in a word or two of many, and say nothing new.
_MOST_REREAD_CHARACTERS = 150

Part = tuple[str, str, int, int, float]
"""A `Span`'s fields as a plain tuple, which is much quicker to make and to read."""

# Makes a named tuple from a plain one, in half the time that calling its class takes.
_named = tuple.__new__


@dataclass(eq=False)
class Scores:
    """What the tagger made of a batch. Only a `Parser` reads it."""

    words: WordBatch
    emissions: NDArray[np.float32]
    countries: NDArray[np.float32]
    country_codes: tuple[str, ...]

    @cached_property
    def likely_countries(self) -> list[dict[str, float]]:
        likely: list[dict[str, float]] = [{} for _ in range(len(self.countries))]
        [cells] = (self.countries.ravel() >= _LEAST_COUNTRY_PROBABILITY).nonzero()
        for cell, probability in zip(cells.tolist(), self.countries.take(cells).tolist(), strict=True):
            text, country = divmod(cell, len(self.country_codes))
            likely[text][self.country_codes[country]] = probability
        return likely


class Parse(NamedTuple):
    text: str
    parts: list[Part]
    country_code: str | None
    """The likeliest country, or None for a text with no address part."""
    confidence: float
    scores: Scores
    place: int
    """The text's index in the batch that `scores` are of."""

    @property
    def spans(self) -> list[Span]:
        return _as_spans(self.parts)


def _as_spans(parts: list[Part]) -> list[Span]:
    return [_named(Span, part) for part in parts]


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
        # Row `i` holds the emissions that allow only the label `i`.
        self._only = (FORBIDDEN * (1 - np.eye(len(self._tags)))).astype(np.float32)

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
        words, emissions, countries = encoded.words, *self._run_model(encoded)
        for index, own_fields in (fields or {}).items():
            own = slice(*words.bounds[index : index + 2])
            self._confine(emissions[own], words.starts[own], own_fields)
        decoded = self._decoder.decode(emissions, words.bounds, words.starts, words.ends)
        scores = Scores(words, emissions, countries, self.countries)
        return [
            _named(Parse, (text, parts, self.countries[country] if parts else None, confidence, scores, place))
            for place, text, parts, country, confidence in zip(
                range(len(texts)),
                texts,
                self._parts(texts, decoded),
                self._likeliest_countries(countries, country_hints or ()),
                decoded.confidences.tolist(),
                strict=True,
            )
        ]

    def other_readings(self, parse: Parse) -> list[Reading]:
        """The next-best ways to tag a parsed text, as far as they are plausible."""
        if parse.confidence > 1 - _LEAST_READING_ODDS or len(parse.text) > _MOST_REREAD_CHARACTERS:
            return []
        words = parse.scores.words
        first, end = words.bounds[parse.place : parse.place + 2].tolist()
        paths, scores = self._decoder.best_paths(parse.scores.emissions[first:end], 1 + _OTHER_READINGS)
        top, *others = scores.tolist()
        log_odds = [score - top for score in others if score - top >= math.log(_LEAST_READING_ODDS)]
        if not (count := len(log_odds)):
            return []
        # Emissions that allow only one path make the decoder cut that path into spans.
        forced = self._only.take(paths[1 : 1 + count].ravel(), axis=0)
        starts, ends = (np.concatenate([offsets[first:end]] * count) for offsets in (words.starts, words.ends))
        decoded = self._decoder.decode(forced, np.arange(0, len(forced) + 1, end - first), starts, ends)
        return list(map(Reading, map(_as_spans, self._parts([parse.text] * count, decoded)), log_odds))

    def likely_countries(self, parse: Parse) -> dict[str, float]:
        """The countries that the tagger finds plausible, with their probabilities."""
        return parse.scores.likely_countries[parse.place]

    def _likeliest_countries(self, probabilities: NDArray[np.float32], hints: Sequence[str | None]) -> list[int]:
        likeliest = probabilities.argmax(axis=1).tolist()
        for index, hint in enumerate(hints):
            if hint and (hinted := self._country_ids.get(hint)) is not None:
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

    def _parts(self, texts: Sequence[str], decoded: Decoded) -> list[list[Part]]:
        tags, confidences = self._tags, decoded.span_confidences.tolist()
        parts = [
            (tags[label], texts[place][start:end], start, end, confidence)
            for place, label, start, end, confidence in zip(*decoded.spans.tolist(), confidences, strict=True)
        ]
        return [parts[first:end] for first, end in pairwise(decoded.span_bounds.tolist())]

    def _run_model(self, encoded: Encoded) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        emissions = np.empty((len(encoded.pieces), len(self._tags)), np.float32)
        countries = np.zeros((len(encoded.words.bounds) - 1, len(self.countries)), np.float32)
        for texts, rows in encoded.groups(_WORDS_PER_RUN[self.device]):
            emissions[rows], countries[texts] = self._session.run(["emissions", "countries"], encoded.inputs(rows))
        return emissions, countries
