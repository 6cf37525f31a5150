"""Entity-level precision, recall and F1, through seqeval."""

from collections.abc import Sequence
from typing import Any, TypedDict

from demoner.text.schemes import tags_from_spans
from demoner.text.sentence import Entity, Span

Entities = Sequence[Sequence[Entity]]


class TypeScores(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class Scores(TypedDict):
    precision: float
    recall: float
    f1: float
    sentences: int
    per_type: dict[str, TypeScores]


def score(gold: Entities, predicted: Entities) -> Scores:
    """Micro-averaged exact-match scores, as fractions. Each item is one sentence's entities."""
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    labels = sorted({entity.label for row in (*gold, *predicted) for entity in row})
    # seqeval parses type names and sorts its results by them, so it gets plain, ordered ones.
    aliases = {label: f"T{index:06}" for index, label in enumerate(labels)}
    pairs = [_tags(pair, aliases) for pair in zip(gold, predicted, strict=True)]
    true_tags, predicted_tags = [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    def measure(average: str | None) -> Any:
        return precision_recall_fscore_support(
            true_tags, predicted_tags, average=average, zero_division=0
        )

    if not labels:
        return Scores(precision=0.0, recall=0.0, f1=0.0, sentences=len(gold), per_type={})
    per_type = {
        label: TypeScores(precision=float(p), recall=float(r), f1=float(f), support=int(n))
        for label, p, r, f, n in zip(labels, *measure(None), strict=True)
    }
    precision, recall, f1, _ = map(float, measure("micro"))
    return Scores(precision=precision, recall=recall, f1=f1, sentences=len(gold), per_type=per_type)


def _tags(sides: Entities, aliases: dict[str, str]) -> list[list[str]]:
    """Gold and predicted as IOB2 tags. Each stretch between entity edges counts as one word."""
    edges = sorted({edge for side in sides for item in side for edge in (item.start, item.end)})
    place = {edge: index for index, edge in enumerate(edges)}
    return [
        tags_from_spans(
            [Span(place[item.start], place[item.end], aliases[item.label]) for item in side],
            len(edges) + 1,
            "iob2",
        )
        for side in sides
    ]
