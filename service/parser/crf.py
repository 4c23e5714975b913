"""Decodes a linear-chain CRF over a batch: the best legal labelling, its spans, and how probable they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled, inner
from model_store.labels import OUTSIDE, may_follow
from service.parser.viterbi import FORBIDDEN, best_paths, fill_best, head_starts

# A label counts towards the probabilities if its best path is within these log odds of the best of all: 1 in 400,000.
_PLAUSIBLE_MARGIN = 13.0
_CONFIDENCE_STEPS = 10_000


class Decoded(NamedTuple):
    confidences: NDArray[np.float64]
    """Each text's probability of its whole best path."""
    span_bounds: NDArray[np.int64]
    """Text `i` has the spans from `span_bounds[i]` up to `span_bounds[i + 1]`."""
    spans: NDArray[np.int64]
    """Four rows: each span's text, begin label, start and end."""
    span_confidences: NDArray[np.float64]
    """Each span's probability of just its words and its tag, over all paths."""


class _Lattice(NamedTuple):
    """A text's plausible labels. Word `w` has those from `bounds[w + 1]` up to `bounds[w]`."""

    bounds: NDArray[np.int64]
    chosen: NDArray[np.int64]
    """Where each word's label on the best path is. The other fields have an item for each plausible label."""
    labels: NDArray[np.int64]
    potentials: NDArray[np.float64]
    """The label's weight at its word, against the chosen one's."""
    forward: NDArray[np.float64]
    """The relative weight of all paths from the start of the text to the label."""
    backward: NDArray[np.float64]


def legal_moves(labels: Sequence[str]) -> NDArray[np.bool_]:
    """The BIO mask. As in the transitions, the last row is the start of a text and the last column its end."""
    states = [*labels, "O"]
    return np.array([[may_follow(previous, label) for label in states] for previous in states])


class Decoder:
    def __init__(self, transitions: NDArray[np.float32], labels: Sequence[str]) -> None:
        scores = np.where(legal_moves(labels), transitions, FORBIDDEN).astype(np.float64)
        self._moves = np.stack([scores, head_starts(scores), scores.T, np.exp(scores), np.exp(scores.T)])

    def decode(self, emissions: NDArray[np.float32], bounds: NDArray, starts: NDArray, ends: NDArray) -> Decoded:
        """`emissions`, `starts` and `ends` have a row per word; text `i` has `bounds[i]` up to `bounds[i + 1]`."""
        return Decoded(*_decode(emissions, bounds, starts, ends, self._moves))

    def best_paths(self, emissions: NDArray[np.float32], count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """One text's `count` best labellings, or all legal ones if they are fewer, and their scores. Best first."""
        return best_paths(emissions, self._moves[0], self._moves[1], count)


@inner
def _trace_back(emissions: NDArray, scores_back: NDArray, best: NDArray, onward: NDArray, lattice: _Lattice) -> None:
    """Finds the best path and the plausible labels. `onward` is room for the best scores from two words to the end."""
    length, edge = emissions.shape
    bounds, chosen, labels, potentials, _, _ = lattice
    here, ahead = onward[0], onward[1]
    top = 2 * FORBIDDEN
    for label in range(edge):
        here[label] = scores_back[edge, label]
        top = max(top, best[length - 1, label] + here[label])
    count = bounds[length] = 0
    following = edge
    for word in range(length - 1, -1, -1):
        for label in range(edge):
            labels[count] = label
            count += best[word, label] + here[label] >= top - _PLAUSIBLE_MARGIN
            ahead[label] = FORBIDDEN
        bounds[word], chosen[word], winning = count, bounds[word + 1], 2 * FORBIDDEN
        for item in range(bounds[word + 1], count):
            own = labels[item]
            if best[word, own] + scores_back[following, own] > winning:
                chosen[word], winning = item, best[word, own] + scores_back[following, own]
            score, moves = here[own] + emissions[word, own], scores_back[own]
            for label in range(edge):
                ahead[label] = max(ahead[label], score + moves[label])
        following = labels[chosen[word]]
        for item in range(bounds[word + 1], count):
            potentials[item] = np.exp(np.float64(emissions[word, labels[item]] - emissions[word, following]))
        here, ahead = ahead, here


@inner
def _through(lattice: _Lattice, word: int, reaching: NDArray, moves: NDArray) -> float:
    """The weight of all paths that reach `word` from one side, when `moves` weighs its labels."""
    total = 0.0
    for item in range(lattice.bounds[word + 1], lattice.bounds[word]):
        total += reaching[item] * lattice.potentials[item] * moves[lattice.labels[item]]
    return total


@inner
def _sweep(lattice: _Lattice, words: range, weights_from: NDArray, reaching: NDArray) -> None:
    """The forward or the backward pass. `weights_from[label]` weighs the moves to a label from the side passed."""
    for word in words:
        items, total = range(lattice.bounds[word + 1], lattice.bounds[word]), 0.0
        for item in items:
            moves = weights_from[lattice.labels[item]]
            reaching[item] = moves[-1] if word == words.start else _through(lattice, word - words.step, reaching, moves)
            total += reaching[item]
        for item in items:
            reaching[item] /= total


@compiled
def _decode(emissions: NDArray, bounds: NDArray, starts: NDArray, ends: NDArray, moves: NDArray) -> tuple:
    scores, leads, scores_back, weights, weights_back = moves[0], moves[1], moves[2], moves[3], moves[4]
    word_count, edge = emissions.shape
    text_count, longest = len(bounds) - 1, 0
    for text in range(text_count):
        longest = max(longest, bounds[text + 1] - bounds[text])
    best, onward = np.empty((longest, edge)), np.empty((2, edge))
    ids, values = np.empty((3, longest * edge + 1), np.int64), np.empty((3, longest * edge))
    lattice = _Lattice(ids[0], ids[1], ids[2], values[0], values[1], values[2])

    confidences, span_bounds = np.ones(text_count), np.zeros(text_count + 1, np.int64)
    spans, span_confidences, count = np.empty((4, word_count), np.int64), np.empty(word_count), 0
    for text in range(text_count):
        offset, length = bounds[text], bounds[text + 1] - bounds[text]
        if length:
            own = emissions[offset : offset + length]
            fill_best(own, scores, leads, best)
            _trace_back(own, scores_back, best, onward, lattice)
            _sweep(lattice, range(0, length, 1), weights_back, lattice.forward)
            _sweep(lattice, range(length - 1, -1, -1), weights, lattice.backward)

        # Given the whole text, the labels form a Markov chain, so a path's probability is a product of steps.
        previous = edge
        for word in range(length):
            item = lattice.chosen[word]
            label = lattice.labels[item]
            all_steps = _through(lattice, word, lattice.backward, weights[previous])
            step = weights[previous, label] * lattice.backward[item] / all_steps
            confidences[text] *= step
            if label != OUTSIDE and label % 2 == 0:
                spans[3, count - 1] = ends[offset + word]
                span_confidences[count - 1] *= step
            else:
                if previous != OUTSIDE and previous != edge:
                    span_confidences[count - 1] *= 1.0 - _going_on(lattice, word, previous, weights) / all_steps
                if label != OUTSIDE:
                    spans[0, count], spans[1, count] = text, label
                    spans[2, count], spans[3, count] = starts[offset + word], ends[offset + word]
                    span_confidences[count] = _marginal(lattice, word, item)
                    count += 1
            previous = label
        span_bounds[text + 1] = count
    _round(confidences)
    _round(span_confidences[:count])
    return confidences, span_bounds, spans[:, :count], span_confidences[:count]


@inner
def _round(confidences: NDArray) -> None:
    for index, confidence in enumerate(confidences):
        confidences[index] = np.rint(confidence * _CONFIDENCE_STEPS) / _CONFIDENCE_STEPS


@inner
def _going_on(lattice: _Lattice, word: int, previous: int, weights: NDArray) -> float:
    """The weight of the paths on which `word` continues the span that has the label `previous` before it."""
    inside = previous + previous % 2
    for item in range(lattice.bounds[word + 1], lattice.bounds[word]):
        if lattice.labels[item] == inside:
            return weights[previous, inside] * lattice.potentials[item] * lattice.backward[item]
    return 0.0


@inner
def _marginal(lattice: _Lattice, word: int, chosen: int) -> float:
    total = 0.0
    for item in range(lattice.bounds[word + 1], lattice.bounds[word]):
        total += lattice.forward[item] * lattice.potentials[item] * lattice.backward[item]
    return lattice.forward[chosen] * lattice.backward[chosen] / total
