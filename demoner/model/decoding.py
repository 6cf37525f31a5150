"""Batched Viterbi and span probabilities, in NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Transitions:
    start: Array  # (tags,)
    step: Array  # (from tag, to tag)
    end: Array  # (tags,)


@dataclass(frozen=True)
class BestPath:
    """The likeliest tags, with the log sums that give the probability of any stretch of them."""

    tags: list[int]
    _opening: Array
    _closing: Array
    _before: Array
    _after: Array

    def probability(self, start: int, end: int) -> float:
        """The marginal probability that words `start` to `end` (exclusive) have these tags."""
        return min(1.0, float(np.exp(self._opening[start] + self._closing[end - 1])))

    def tag_probabilities(self) -> list[float]:
        """The marginal probability of each word's tag."""
        return np.exp(self._opening + self._closing).clip(max=1).tolist()

    def marginals(self) -> Array:
        """(words, tags): the probability of every tag at every word."""
        logs = self._before + self._after
        return np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


def decode(emissions: Sequence[Array], transitions: Transitions) -> list[BestPath]:
    """Each item of `emissions` is one sentence's (words, tags) scores, with at least one word."""
    order = sorted(range(len(emissions)), key=lambda index: -len(emissions[index]))
    tags = len(transitions.start)
    paths: dict[int, BestPath] = {}
    while len(paths) < len(order):
        longest = len(emissions[order[len(paths)]])
        size = max(1, _CELLS_AT_ONCE // (tags * max(tags, 8 * longest)))
        batch = order[len(paths) : len(paths) + size]
        found = _decode_sorted([emissions[index] for index in batch], transitions)
        paths.update(zip(batch, found, strict=True))
    return [paths[index] for index in range(len(emissions))]


def _decode_sorted(emissions: Sequence[Array], transitions: Transitions) -> list[BestPath]:
    """The sentences come longest first, so those that reach word i are the first `running[i]`."""
    lengths = np.array([len(item) for item in emissions])
    scores = np.zeros((lengths[0], len(emissions), len(transitions.start)))
    for index, item in enumerate(emissions):
        scores[: len(item), index] = item
    scores[0] += transitions.start
    scores[lengths - 1, np.arange(len(emissions))] += transitions.end
    running = np.searchsorted(-lengths, -np.arange(lengths[0]), side="left").tolist()

    tags = _viterbi(scores, transitions.step, running)
    before, after = _log_sums(scores, transitions.step, running)
    paths = []
    for index, length in enumerate(lengths):
        path = tags[:length, index]
        cells = np.arange(length), index, path
        along = np.cumsum(scores[cells] + np.append(0, transitions.step[path[:-1], path[1:]]))
        total = np.logaddexp.reduce(before[length - 1, index])
        ends = before[cells] - along, along + after[cells] - total
        paths.append(BestPath(path.tolist(), *ends, before[:length, index], after[:length, index]))
    return paths


def _viterbi(scores: Array, step: Array, running: list[int]) -> NDArray[np.intp]:
    """From scores of shape (words, batch, tags) to the best tags, (words, batch)."""
    best = scores.copy()
    into = np.ascontiguousarray(step.T)
    for word, count in enumerate(running[1:], 1):
        best[word, :count] += (best[word - 1, :count, None, :] + into).max(2)
    tags = best.argmax(2)  # Only each last word's tag is final. The loop traces the rest back.
    for word in range(len(running) - 1, 0, -1):
        count = running[word]
        tags[word - 1, :count] = (best[word - 1, :count] + into[tags[word, :count]]).argmax(1)
    return tags


def _log_sums(scores: Array, step: Array, running: list[int]) -> tuple[Array, Array]:
    """Forward sums (with the word's own score) and backward sums, each (words, batch, tags)."""
    weights = np.exp(step)
    before, after = scores.copy(), np.zeros_like(scores)
    with np.errstate(divide="ignore"):
        for word, count in enumerate(running[1:], 1):
            before[word, :count] += _log_product(before[word - 1, :count], weights)
        for word in range(len(running) - 1, 0, -1):
            count = running[word]
            onward = scores[word, :count] + after[word, :count]
            after[word - 1, :count] = _log_product(onward, weights.T)
    return before, after


def _log_product(logs: Array, weights: Array) -> Array:
    peak = logs.max(1, keepdims=True)
    # A matrix product would start BLAS threads, which take cores from the encoder while they wait.
    return np.log(np.einsum("bi,ij->bj", np.exp(logs - peak), weights)) + peak
