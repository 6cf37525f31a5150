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
    # Each is (words,). A stretch's log probability is the first at its first word, plus the
    # second at its last.
    _at_start: Array
    _at_end: Array
    # The forward and backward algorithms' log sums, each (words, tags).
    _forward: Array
    _backward: Array

    def probability(self, start: int, end: int) -> float:
        """The marginal probability that words `start` to `end` (exclusive) have these tags."""
        log_probability = self._at_start[start] + self._at_end[end - 1]
        return min(1.0, float(np.exp(log_probability)))

    def tag_probabilities(self) -> list[float]:
        """The marginal probability of each word's tag."""
        return np.exp(self._at_start + self._at_end).clip(max=1).tolist()

    def marginals(self) -> Array:
        """(words, tags): the probability of every tag at every word."""
        log_sums = self._forward + self._backward
        log_totals = np.logaddexp.reduce(log_sums, axis=1, keepdims=True)
        return np.exp(log_sums - log_totals)


def decode(emissions: Sequence[Array], transitions: Transitions) -> list[BestPath]:
    """Each item of `emissions` is one sentence's (words, tags) scores, with at least one word."""
    longest_first = sorted(range(len(emissions)), key=lambda index: -len(emissions[index]))
    tags = len(transitions.start)
    paths: dict[int, BestPath] = {}
    start = 0
    while start < len(longest_first):
        words = len(emissions[longest_first[start]])
        # A sentence takes one (tags, tags) array at each step, and about eight of (words, tags).
        cells_a_sentence = tags * max(tags, 8 * words)
        batch = longest_first[start : start + max(1, _CELLS_AT_ONCE // cells_a_sentence)]
        found = _decode_sorted([emissions[index] for index in batch], transitions)
        paths.update(zip(batch, found, strict=True))
        start += len(batch)
    return [paths[index] for index in range(len(emissions))]


def _decode_sorted(emissions: Sequence[Array], transitions: Transitions) -> list[BestPath]:
    """The sentences come longest first, so those that reach word i are the first `active[i]`."""
    lengths = np.array([len(sentence) for sentence in emissions])
    scores = np.zeros((lengths[0], len(emissions), len(transitions.start)))  # (words, batch, tags)
    for index, sentence in enumerate(emissions):
        scores[: len(sentence), index] = sentence
    scores[0] += transitions.start
    scores[lengths - 1, np.arange(len(emissions))] += transitions.end
    active = np.searchsorted(-lengths, -np.arange(lengths[0]), side="left").tolist()

    tags = _viterbi(scores, transitions.step, active)
    forward, backward = _forward_backward(scores, transitions.step, active)
    paths = []
    for index, length in enumerate(lengths):
        path = tags[:length, index]
        on_path = np.arange(length), index, path
        steps = np.append(0, transitions.step[path[:-1], path[1:]])
        score_so_far = np.cumsum(scores[on_path] + steps)
        log_total = np.logaddexp.reduce(forward[length - 1, index])
        at_start = forward[on_path] - score_so_far
        at_end = score_so_far + backward[on_path] - log_total
        own_sums = forward[:length, index], backward[:length, index]
        paths.append(BestPath(path.tolist(), at_start, at_end, *own_sums))
    return paths


def _viterbi(scores: Array, step: Array, active: list[int]) -> NDArray[np.intp]:
    """From scores of shape (words, batch, tags) to the best tags, (words, batch)."""
    best = scores.copy()
    step_into = np.ascontiguousarray(step.T)  # (to tag, from tag)
    for word in range(1, len(active)):
        count = active[word]
        arriving = best[word - 1, :count, None, :] + step_into  # (batch, to tag, from tag)
        best[word, :count] += arriving.max(2)
    tags = best.argmax(2)  # Only each last word's tag is final. The loop traces the rest back.
    for word in range(len(active) - 1, 0, -1):
        count = active[word]
        arriving = best[word - 1, :count] + step_into[tags[word, :count]]  # (batch, from tag)
        tags[word - 1, :count] = arriving.argmax(1)
    return tags


def _forward_backward(scores: Array, step: Array, active: list[int]) -> tuple[Array, Array]:
    """Forward log sums (with the word's own score) and backward ones, each (words, batch, tags)."""
    step_weights = np.exp(step)
    forward = scores.copy()
    backward = np.zeros_like(scores)
    with np.errstate(divide="ignore"):
        for word in range(1, len(active)):
            count = active[word]
            forward[word, :count] += _log_product(forward[word - 1, :count], step_weights)
        for word in range(len(active) - 1, 0, -1):
            count = active[word]
            onward = scores[word, :count] + backward[word, :count]
            backward[word - 1, :count] = _log_product(onward, step_weights.T)
    return forward, backward


def _log_product(logs: Array, weights: Array) -> Array:
    """log(exp(logs) @ weights), from (batch, tags) and (tags, tags), without overflow."""
    peak = logs.max(1, keepdims=True)
    # `@` would start BLAS threads, which take cores from the encoder while they wait.
    product = np.einsum("bi,ij->bj", np.exp(logs - peak), weights)
    return np.log(product) + peak
