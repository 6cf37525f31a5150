"""A second opinion on the types that the tagger is unsure of, from a masked language model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file, save_file

from demoner.model.decoding import Array, Transitions, decode
from demoner.text.schemes import spans_from_tags, split_tag
from demoner.text.sentence import Sentence

if TYPE_CHECKING:
    from demoner.model.masked_lm import MaskedLM

FOLDER = "retyper"
_TYPES_FILE = "types.safetensors"
# How much an answer counts, in tag scores, for being like the type's name and like its mentions'.
_LIKE_THE_NAME, _LIKE_THE_MENTIONS = 14.0, 7.0
_MENTIONS_A_TYPE = 100
# An answer seldom overturns a type with this lead over the next, so it is not asked for.
_SAFE_LEAD = 5.0


@dataclass(frozen=True)
class Retyper:
    model: "MaskedLM"
    centre: Array  # (hidden,): the usual answer.
    directions: Array  # (types, hidden): how each type's answers differ from it.

    @classmethod
    def fitted(
        cls, model: "MaskedLM", sentences: Sequence[Sentence], names: Mapping[str, str]
    ) -> "Retyper":
        """`names` has each type's words, in the tagger's order. A type may have no mention."""
        answers = {}
        for label in names:
            mentions = [(s, span) for s in sentences for span in s.spans if span.label == label]
            if mentions:
                answers[label] = model.answers(mentions[:_MENTIONS_A_TYPE])
        words = np.stack([model.word_vector(name) for name in names.values()])
        centre, shown = np.zeros_like(words[0]), np.zeros_like(words)
        for found in answers.values():
            centre += found.mean(0) / len(answers)
        for row, label in enumerate(names):
            if label in answers:
                shown[row] = _unit(answers[label] - centre).mean(0)
        named = _LIKE_THE_NAME * _unit(words - words.mean(0))
        return cls(model, centre, named + _LIKE_THE_MENTIONS * _unit(shown))

    @classmethod
    def load(cls, model: "MaskedLM", folder: Path) -> "Retyper":
        return cls(model, **load_file(folder / _TYPES_FILE))

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        save_file({"centre": self.centre, "directions": self.directions}, folder / _TYPES_FILE)

    def rescored(
        self,
        sentences: Sequence[Sentence],
        emissions: Sequence[Array],
        transitions: Transitions,
        tags: Sequence[str],
    ) -> list[Array]:
        """Each sentence's (words, tags) scores, with the answers added at its unsure entities."""
        # (types, 4): the columns of each type's B, I, E and S tags.
        by_type: dict[str, list[int]] = {}
        for column, (_, label) in enumerate(map(split_tag, tags)):
            if label:
                by_type.setdefault(label, []).append(column)
        columns, unsure = np.array([*by_type.values()]), []
        for index, path in enumerate(decode(emissions, transitions) if len(columns) > 1 else ()):
            for span in spans_from_tags(tags[tag] for tag in path.tags):
                words = np.arange(span.start, span.end)
                roles = [by_type[span.label].index(path.tags[word]) for word in words]
                own = emissions[index][words, columns[:, roles]].mean(1)  # (types,)
                if np.diff(np.sort(own))[-1] < _SAFE_LEAD:
                    unsure.append((index, span, own))
        changed = [scores.copy() for scores in emissions]
        if unsure:
            answers = self.model.answers([(sentences[index], span) for index, span, _ in unsure])
            opinions = np.einsum("mh,th->mt", _unit(answers - self.centre), self.directions)
            for (index, span, own), opinion in zip(unsure, opinions, strict=True):
                # The best type keeps its score, so the span is no more or less likely an entity.
                bonus = opinion - ((own + opinion).max() - own.max())
                changed[index][span.start : span.end, columns] += bonus[:, None]
        return changed


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
