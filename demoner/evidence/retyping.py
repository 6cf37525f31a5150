"""A second opinion on the types that the tagger is unsure of, from a masked language model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from demoner.evidence.base import Batch, Evidence
from demoner.model.decoding import Array, decode
from demoner.text.schemes import spans_from_tags, split_tag
from demoner.text.sentence import Sentence, Span

if TYPE_CHECKING:
    from demoner.model.masked_lm import MaskedLM

_FOLDER = "retyper"
_TYPES_FILE = "types.safetensors"
# How much an answer counts, in tag scores, for being like the type's name, and for being like
# the answers about the type's training mentions.
_NAME_WEIGHT = 14.0
_MENTIONS_WEIGHT = 7.0
_MENTIONS_A_TYPE = 100
# An answer seldom overturns a type with this lead over the next, so it is not asked for.
_SAFE_LEAD = 5.0


class _UnsureEntity(NamedTuple):
    sentence: int  # Its index in the batch.
    span: Span
    type_scores: Array  # (types,): the tagger's mean score for the span as each type.


@dataclass(frozen=True)
class Retyper(Evidence):
    model: "MaskedLM"
    centre: Array  # (hidden,): the usual answer.
    directions: Array  # (types, hidden): how each type's answers differ from it.

    files = (_FOLDER,)
    export_refusal = (
        "it retypes with a second encoder, and an export holds one; "
        "export a student of it (demoner distill), or train without --retype"
    )

    @classmethod
    def fitted(
        cls, model: "MaskedLM", sentences: Sequence[Sentence], names: Mapping[str, str]
    ) -> "Retyper":
        """`names` has each type's words, in the tagger's order. A type may have no mention."""
        mentions = [(sentence, span) for sentence in sentences for span in sentence.spans]
        answers = {}  # (mentions, hidden) for each type that has any.
        for label in names:
            own = [(sentence, span) for sentence, span in mentions if span.label == label]
            if own:
                answers[label] = model.answers(own[:_MENTIONS_A_TYPE])

        name_vectors = np.stack([model.word_vector(name) for name in names.values()])
        centre = np.zeros_like(name_vectors[0])
        for own_answers in answers.values():
            centre += own_answers.mean(0) / len(answers)
        mention_vectors = np.zeros_like(name_vectors)
        for row, label in enumerate(names):
            if label in answers:
                mention_vectors[row] = _unit(answers[label] - centre).mean(0)

        by_name = _NAME_WEIGHT * _unit(name_vectors - name_vectors.mean(0))
        by_mentions = _MENTIONS_WEIGHT * _unit(mention_vectors)
        return cls(model, centre, by_name + by_mentions)

    def weigh(self, batch: Batch, scores: Sequence[Array]) -> Sequence[Array]:
        columns = _columns_by_type(batch.tags)
        if len(columns) < 2:
            return scores
        unsure = list(_unsure_entities(batch, scores, columns))
        if not unsure:
            return scores
        mentions = [(batch.sentences[entity.sentence], entity.span) for entity in unsure]
        answers = _unit(self.model.answers(mentions) - self.centre)  # (mentions, hidden)
        opinions = np.einsum("mh,th->mt", answers, self.directions)  # (mentions, types)
        changed = [sentence_scores.copy() for sentence_scores in scores]
        for (index, span, type_scores), opinion in zip(unsure, opinions, strict=True):
            # The best type keeps its score, so the span is no more or less likely an entity.
            rise = (type_scores + opinion).max() - type_scores.max()
            bonus = opinion - rise
            changed[index][span.start : span.end, columns] += bonus[:, None]
        return changed

    def save(self, folder: Path) -> None:
        self.model.save(folder / _FOLDER)
        vectors = {"centre": self.centre, "directions": self.directions}
        save_file(vectors, folder / _FOLDER / _TYPES_FILE)

    @classmethod
    def load(cls, folder: Path, device: str) -> "Retyper":
        import torch  # Only now, since a tagger with no retyper may run without it.

        from demoner.model.masked_lm import MaskedLM

        model = MaskedLM(str(folder / _FOLDER), torch.device(device))
        return cls(model, **load_file(folder / _FOLDER / _TYPES_FILE))


def _columns_by_type(tags: Sequence[str]) -> NDArray[np.intp]:
    """(types, 4): the columns of each type's B, I, E and S tags."""
    columns: dict[str, list[int]] = {}
    for column, tag in enumerate(tags):
        _, label = split_tag(tag)
        if label:
            columns.setdefault(label, []).append(column)
    return np.array(list(columns.values()))


def _unsure_entities(
    batch: Batch, scores: Sequence[Array], columns: NDArray[np.intp]
) -> Iterator[_UnsureEntity]:
    role_of = {column: role for own in columns.tolist() for role, column in enumerate(own)}
    for index, path in enumerate(decode(scores, batch.transitions)):
        for span in spans_from_tags(batch.tags[tag] for tag in path.tags):
            words = np.arange(span.start, span.end)
            roles = [role_of[path.tags[word]] for word in words]
            type_scores = scores[index][words, columns[:, roles]].mean(1)
            second, best = np.sort(type_scores)[-2:]
            if best - second < _SAFE_LEAD:
                yield _UnsureEntity(index, span, type_scores)


def _unit(vectors: Array) -> Array:
    """Each row, scaled to a length of one. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / lengths.clip(min=1e-9)
