"""The shapes of record that hold entities as offsets. A record fits one, or is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from demoner.io import fields

_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity")
_MENTIONS = ("text", "entity", "mention", "name")

Item = Mapping[str, Any]


class RawSpan(NamedTuple):
    """An entity's values, of whatever kind the file gave them."""

    start: Any
    end: Any
    label: Any
    mention: str | None


# The manual shows these functions' docstrings as each shape's example of an entity.
def _objects(gold: Any) -> list[Item]:
    return [{fields.plain(key): value for key, value in item.items()} for item in gold]


def _triples(gold: Any) -> list[Item]:
    """`[start, end, label]`"""
    if not all(isinstance(item, list | tuple) for item in gold):
        raise TypeError("not triples")
    return [{"start": item[0], "end": item[1], "label": item[2]} for item in gold]


def _pairs(gold: Any) -> list[Item]:
    """`span: [start, end]` and a label"""
    return [{**item, "start": item["span"][0], "end": item["span"][1]} for item in gold]


def _points(gold: Any) -> list[Item]:
    """`label`, and `points` with `start` and `end`"""
    return [{**point, "label": item["label"]} for item in gold for point in item["points"]]


def _by_mention(gold: Any) -> list[Item]:
    """`{label: {mention: [[start, end]]}}`"""
    return [
        {"start": start, "end": end, "label": label, "text": mention}
        for label, mentions in gold.items()
        for mention, places in mentions.items()
        for start, end in places
    ]


@dataclass(frozen=True)
class Shape:
    """`items` turns the `gold` field into objects, each of which must have the `edges`.

    The offsets count the first of `units`, unless another fits the whole file better. `needs` is
    what the record must have beside its gold.
    """

    name: str
    units: tuple[str, ...] = ("characters", "utf-16")
    edges: tuple[str, str] = ("start", "end")
    gold: tuple[str, ...] = fields.SPANS
    items: Callable[[Any], list[Item]] = _objects
    needs: Literal["text", "words", "words and no text"] = "text"

    def suits(self, gold_field: str, has_text: bool, has_words: bool) -> bool:
        if self.gold is not fields.SPANS and fields.plain(gold_field) not in self.gold:
            return False
        if self.needs == "words":
            return has_words
        if self.needs == "words and no text":
            return not has_text
        return True

    def spans(self, gold: Any) -> list[RawSpan] | None:
        """The gold's entities, or None if they are not of this shape."""
        try:
            return [self._span(item) for item in self.items(gold)]
        except (AttributeError, LookupError, TypeError, ValueError):
            return None

    def _span(self, item: Item) -> RawSpan:
        label_key = [key for key in _LABELS if key in item][0]
        copies = [item.get(key) for key in _MENTIONS if key != label_key]
        mention = next((copy for copy in copies if isinstance(copy, str)), None)
        start_key, end_key = self.edges
        return RawSpan(item[start_key], item[end_key], item[label_key], mention)


OWN_SHAPE = Shape("demoner, Label Studio, Prodigy, Argilla or Rasa")

# The first that fits a record reads it.
SHAPES = (
    Shape("GLiNER", ("inclusive-words",), gold=("ner",), items=_triples, needs="words"),
    Shape("SpERT", ("words", "characters"), needs="words and no text"),
    Shape("triples over words", ("characters", "words"), items=_triples, needs="words and no text"),
    OWN_SHAPE,
    Shape("doccano or spaCy triples", items=_triples),
    Shape("doccano objects", edges=("start_offset", "end_offset")),
    Shape("spaCy's character spans", edges=("start_char", "end_char")),
    Shape("UIMA", edges=("begin", "end")),
    Shape("Amazon Comprehend", edges=("beginoffset", "endoffset")),
    Shape("CMeEE", ("characters", "inclusive"), ("start_idx", "end_idx")),
    Shape(
        "Prodigy's token spans", ("inclusive-words",), ("token_start", "token_end"), needs="words"
    ),
    Shape("Stockmark", items=_pairs),
    Shape("Dataturks", ("inclusive",), gold=("annotation",), items=_points),
    Shape("CLUENER", ("inclusive",), gold=("label",), items=_by_mention),
)
