"""Decodes a linear-chain CRF over a batch: the best legal labelling by Viterbi, and how probable it is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from model_store.labels import OUTSIDE, may_follow

# Finite, so that the loops may be compiled without care for infinities; its exponential is zero.
FORBIDDEN = -1e6


class Decoded(NamedTuple):
    labels: NDArray[np.int64]
    """Each word's label on the best path."""
    confidences: NDArray[np.float64]
    """Each text's probability of the whole path."""
    span_bounds: NDArray[np.int64]
    """Text `i` has the spans from `span_bounds[i]` up to `span_bounds[i + 1]`."""
    first_words: NDArray[np.int64]
    last_words: NDArray[np.int64]
    span_confidences: NDArray[np.float64]
    """Each span's probability of just its words and its tag, over all paths."""


def legal_moves(labels: Sequence[str]) -> NDArray[np.bool_]:
    """The BIO mask. As in the transitions, the last row is the start of a text and the last column its end."""
    states = [*labels, "O"]
    return np.array([[may_follow(previous, label) for label in states] for previous in states])


class Decoder:
    def __init__(self, transitions: NDArray[np.float32], labels: Sequence[str]) -> None:
        self._scores = np.where(legal_moves(labels), transitions, FORBIDDEN).astype(np.float64)
        self._weights = np.exp(self._scores)
        self._weights_back = self._weights.T.copy()

    def decode(self, emissions: NDArray[np.float32], bounds: NDArray[np.int64]) -> Decoded:
        """`emissions` has a row per word; text `i` has the rows from `bounds[i]` up to `bounds[i + 1]`."""
        return Decoded(*_decode(emissions, bounds, self._scores, self._weights, self._weights_back))

    def best_paths(self, emissions: NDArray[np.float32], count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """One text's `count` best labellings, or all legal ones if they are fewer, and their scores. Best first."""
        length, edge = emissions.shape
        best = np.empty((length, edge + 1))
        _viterbi(emissions, self._scores, best, np.empty(length, np.int64))
        # Paths grow from the end. Viterbi's table gives the best start for each ending, so a beam loses nothing.
        paths, ending_scores = np.full((1, length + 1), edge), np.zeros(1)
        for word in reversed(range(length)):
            extended = ending_scores[:, None] + self._scores[:edge, paths[:, word + 1]].T
            totals = extended + best[word, :edge]
            endings, labels = np.divmod(np.argsort(-totals, axis=None, kind="stable")[:count], edge)
            paths, ending_scores = paths[endings], extended[endings, labels] + emissions[word, labels]
            paths[:, word] = labels
        scores = totals[endings, labels]
        is_legal = scores > FORBIDDEN / 2
        return paths[is_legal, :length], scores[is_legal]


@njit(cache=True, fastmath=True)
def _viterbi(emissions: NDArray, scores: NDArray, best: NDArray, path: NDArray) -> None:
    length, edge = emissions.shape
    for label in range(edge):
        best[0, label] = scores[edge, label] + emissions[0, label]
    for word in range(1, length):
        row = best[word]
        row[:] = FORBIDDEN
        for previous in range(edge):
            score, moves = best[word - 1, previous], scores[previous]
            for label in range(edge + 1):
                row[label] = max(row[label], score + moves[label])
        for label in range(edge):
            row[label] += emissions[word, label]
    # Back-pointers are found again here, for one label a word, which keeps the loop above vectorised.
    following = edge
    for word in range(length - 1, -1, -1):
        winner = 0
        for label in range(1, edge):
            if best[word, label] + scores[label, following] > best[word, winner] + scores[winner, following]:
                winner = label
        path[word] = following = winner


@njit(cache=True, fastmath=True)
def _sweep(potentials: NDArray, weights: NDArray, order: range, arriving: NDArray) -> None:
    """The forward or the backward pass: for each word and label, the relative weight of all paths that reach it."""
    edge = potentials.shape[1]
    arriving[order.start] = weights[edge]
    for word in range(order.start + order.step, order.stop, order.step):
        row, total = arriving[word], 0.0
        row[:] = 0.0
        for previous in range(edge):
            weight, moves = (
                arriving[word - order.step, previous] * potentials[word - order.step, previous],
                weights[previous],
            )
            total += weight
            for label in range(edge + 1):
                row[label] += weight * moves[label]
        for label in range(edge + 1):
            row[label] /= total


@njit(cache=True, fastmath=True, inline="always")
def _onward(potentials: NDArray, backward: NDArray, moves: NDArray, word: int) -> float:
    """The weight of all ways through `word` to the end, when `moves` weighs its labels."""
    total = 0.0
    for label in range(potentials.shape[1]):
        total += moves[label] * potentials[word, label] * backward[word, label]
    return total


@njit(cache=True, fastmath=True, nogil=True)
def _decode(emissions: NDArray, bounds: NDArray, scores: NDArray, weights: NDArray, weights_back: NDArray) -> tuple:
    word_count, edge = emissions.shape
    text_count = len(bounds) - 1
    labels = np.empty(word_count, np.int64)
    confidences = np.ones(text_count)
    span_bounds = np.zeros(text_count + 1, np.int64)
    first_words, last_words = np.empty(word_count, np.int64), np.empty(word_count, np.int64)
    span_confidences = np.empty(word_count)

    longest = 0
    for text in range(text_count):
        longest = max(longest, bounds[text + 1] - bounds[text])
    potentials = np.empty((longest, edge))
    best, forward, backward = (
        np.empty((longest, edge + 1)),
        np.empty((longest, edge + 1)),
        np.empty((longest, edge + 1)),
    )

    spans = 0
    for text in range(text_count):
        offset, length = bounds[text], bounds[text + 1] - bounds[text]
        if length:
            own, path = emissions[offset : offset + length], labels[offset : offset + length]
            _viterbi(own, scores, best, path)
            for word in range(length):
                for label in range(edge):
                    potentials[word, label] = np.exp(np.float64(own[word, label] - own[word, path[word]]))
            _sweep(potentials, weights, range(0, length, 1), forward)
            _sweep(potentials, weights_back, range(length - 1, -1, -1), backward)

            # Given the whole text, the labels form a Markov chain, so a path's probability is a product of steps.
            previous = edge
            for word in range(length):
                label = path[word]
                moves = weights[previous]
                onward = _onward(potentials, backward, moves, word)
                step = moves[label] * backward[word, label] / onward
                confidences[text] *= step
                if label != OUTSIDE and label % 2 == 0:
                    last_words[spans - 1] = offset + word
                    span_confidences[spans - 1] *= step
                else:
                    if previous != OUTSIDE and previous != edge:
                        inside = previous + previous % 2
                        goes_on = moves[inside] * potentials[word, inside] * backward[word, inside] / onward
                        span_confidences[spans - 1] *= 1.0 - goes_on
                    if label != OUTSIDE:
                        first_words[spans] = last_words[spans] = offset + word
                        all_paths = _onward(potentials, backward, forward[word], word)
                        span_confidences[spans] = forward[word, label] * backward[word, label] / all_paths
                        spans += 1
                previous = label
        span_bounds[text + 1] = spans
    return labels, confidences, span_bounds, first_words[:spans], last_words[:spans], span_confidences[:spans]
