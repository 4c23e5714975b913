"""Viterbi's search for the best legal labellings of one text.

Label 0 is outside every span, begin labels are odd and inside labels even. One more stands for the text's edges.
"""

import numpy as np
from numpy.typing import NDArray

from model_store.compiling import compiled, inner
from model_store.labels import OUTSIDE

# Finite, so that the loops may be compiled without care for infinities; its exponential is zero.
FORBIDDEN = -1e6


def head_starts(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """For two labels, the most that a move from the second can gain on the same move from the first.

    Moves to inside labels do not count: only two labels may make each of them.
    """
    free = scores[:, [OUTSIDE, *range(1, len(scores) - 1, 2)]]
    return (free - free[:, None]).max(axis=2)


@inner
def fill_best(emissions: NDArray, scores: NDArray, leads: NDArray, best: NDArray) -> None:
    """For each word and label, the score of the best path that ends there. `leads` are the `head_starts`."""
    length, edge = emissions.shape
    for label in range(edge):
        best[0, label] = scores[edge, label] + emissions[0, label]
    for word in range(1, length):
        before, row = best[word - 1], best[word]
        leader, top = 0, before[0]
        for label in range(edge):
            row[label] = FORBIDDEN
            if before[label] > top:
                leader, top = label, before[label]
        # Few labels are near enough to the leader to beat it anywhere, so skipping the rest changes nothing.
        for previous in range(edge):
            score, moves = before[previous], scores[previous]
            if score + leads[leader, previous] >= top:
                for label in range(edge):
                    row[label] = max(row[label], score + moves[label])
        for inside in range(2, edge, 2):
            row[inside] = max(before[inside - 1] + scores[inside - 1, inside], before[inside] + scores[inside, inside])
        for label in range(edge):
            row[label] += emissions[word, label]


@compiled
def best_paths(emissions: NDArray, scores: NDArray, leads: NDArray, count: int) -> tuple:
    """The `count` best labellings, or all legal ones if they are fewer, and their scores. Best first."""
    length, edge = emissions.shape
    best = np.empty((length, edge))
    fill_best(emissions, scores, leads, best)
    # Paths grow from the end. The table gives the best start for each ending, so a beam loses nothing.
    paths = np.full((count, length + 1), edge)
    endings, totals, found = np.zeros(count), np.empty(count), 1
    for word in range(length - 1, -1, -1):
        choices = np.empty((found, edge))
        for path in range(found):
            for label in range(edge):
                choices[path, label] = endings[path] + scores[label, paths[path, word + 1]] + best[word, label]
        shorter, found = paths.copy(), 0
        while found < count and choices.max() > FORBIDDEN / 2:
            path, label = divmod(choices.argmax(), edge)
            for later in range(word + 1, length):
                paths[found, later] = shorter[path, later]
            paths[found, word], totals[found] = label, choices[path, label]
            endings[found] = totals[found] - best[word, label] + emissions[word, label]
            choices[path, label] = FORBIDDEN
            found += 1
    return paths[:found, :length], totals[:found]
