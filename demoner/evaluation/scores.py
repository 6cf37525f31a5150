"""Entity-level precision, recall and F1, through seqeval. Entities may nest and overlap."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

from demoner.text.sentence import Entity, Sentence

# The entities of each record.
Entities = Sequence[Sequence[Entity]]
# An entity's start, end and type. A prediction is right if all three equal a gold entity's.
TypedSpan = tuple[int, int, str]


class TypeScores(TypedDict):
    precision: float
    recall: float
    f1: float
    support: int


class Scores(TypedDict):
    """`sentences` counts the records that were scored, each a sentence or a whole document."""

    precision: float
    recall: float
    f1: float
    sentences: int
    per_type: dict[str, TypeScores]


def gold_entities(records: Iterable[Sentence]) -> list[list[Entity]]:
    """What a tagger is scored against: every entity of each record, inner ones too."""
    return [record.all_entities for record in records]


def typed_spans(entities: Iterable[Entity]) -> set[TypedSpan]:
    return {(entity.start, entity.end, entity.label) for entity in entities}


def score(gold: Entities, predicted: Entities) -> Scores:
    """Micro-averaged exact-match scores, as fractions. An entity given twice counts once."""
    from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

    labels = sorted({entity.label for entities in (*gold, *predicted) for entity in entities})
    if not labels:
        return Scores(precision=0.0, recall=0.0, f1=0.0, sentences=len(gold), per_type={})
    gold_tags, predicted_tags = _as_tags(gold, predicted, labels)

    def measure(average: str | None) -> Any:
        return precision_recall_fscore_support(
            gold_tags, predicted_tags, average=average, zero_division=0
        )

    per_type = {
        label: TypeScores(
            precision=float(precision), recall=float(recall), f1=float(f1), support=int(support)
        )
        for label, precision, recall, f1, support in zip(labels, *measure(None), strict=True)
    }
    precision, recall, f1, _ = map(float, measure("micro"))
    return Scores(precision=precision, recall=recall, f1=f1, sentences=len(gold), per_type=per_type)


def _as_tags(
    gold: Entities, predicted: Entities, labels: Sequence[str]
) -> tuple[list[list[str]], list[list[str]]]:
    """Tags cannot overlap, so each span that either side has becomes one word of its own."""
    # seqeval parses type names and sorts its results by them, so it gets plain, ordered ones.
    tag_of = {label: f"B-T{index:06}" for index, label in enumerate(labels)}
    gold_tags, predicted_tags = [], []
    for gold_row, predicted_row in zip(gold, predicted, strict=True):
        true, found = typed_spans(gold_row), typed_spans(predicted_row)
        spans = sorted(true | found)
        gold_tags.append([tag_of[span[2]] if span in true else "O" for span in spans])
        predicted_tags.append([tag_of[span[2]] if span in found else "O" for span in spans])
    return gold_tags, predicted_tags
