"""The shapes of record that hold entities as offsets. A record fits one, or is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from demoner.io.readers import fields

_BY_CHARACTER = ("characters", "utf-16")
_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity")
_MENTIONS = ("text", "entity", "mention", "name")

Item = Mapping[str, Any]


def _objects(gold: Any) -> list[Item]:
    return [{fields.plain(key): value for key, value in item.items()} for item in gold]


def _triples(gold: Any) -> list[Item]:
    """`[start, end, label]`"""
    items = (item if isinstance(item, list | tuple) else () for item in gold)
    return [dict(zip(("start", "end", "label"), item, strict=False)) for item in items]


def _pairs(gold: Any) -> list[Item]:
    """`span: [start, end]` and a label"""
    return [{**item, "start": item["span"][0], "end": item["span"][1]} for item in gold]


def _points(gold: Any) -> list[Item]:
    """`label`, and `points` with `start` and `end`"""
    return [{**point, "label": item["label"]} for item in gold for point in item["points"]]


def _by_mention(gold: Any) -> list[Item]:
    """`{label: {mention: [[start, end]]}}`"""
    pairs = [(label, *pair) for label, mentions in gold.items() for pair in mentions.items()]
    return [{"start": a, "end": b, "label": x, "text": y} for x, y, at in pairs for a, b in at]


@dataclass(frozen=True)
class Shape:
    """`items` turns the `gold` field into objects, each of which must have the `edges`.

    The offsets count the first of `units`, unless another fits the whole file better. `needs` is
    whether the record must have words (True) or words and no text ("only").
    """

    name: str
    units: tuple[str, ...] = _BY_CHARACTER
    edges: tuple[str, str] = ("start", "end")
    gold: tuple[str, ...] = fields.SPANS
    items: Callable[[Any], list[Item]] = _objects
    needs: bool | str = False

    def spans(self, gold: Any) -> list[tuple[Any, Any, Any, str | None]] | None:
        """Each item's start, end, label and mention; None if they are not of this shape."""
        try:
            found = []
            for item in self.items(gold):
                key = next(key for key in _LABELS if key in item)
                copies = [item.get(other) for other in _MENTIONS if other != key]
                mention = next((copy for copy in copies if isinstance(copy, str)), None)
                found.append((item[self.edges[0]], item[self.edges[1]], item[key], mention))
            return found
        except (AttributeError, LookupError, StopIteration, TypeError, ValueError):
            return None


SHAPES = (
    Shape("GLiNER", ("inclusive-words",), gold=("ner",), items=_triples, needs=True),
    Shape("SpERT", ("words", "characters"), needs="only"),
    Shape("triples over words", ("characters", "words"), items=_triples, needs="only"),
    Shape("demoner, Label Studio, Prodigy or Argilla"),
    Shape("doccano or spaCy triples", items=_triples),
    Shape("doccano objects", edges=("start_offset", "end_offset")),
    Shape("spaCy's character spans", edges=("start_char", "end_char")),
    Shape("UIMA", edges=("begin", "end")),
    Shape("Amazon Comprehend", edges=("beginoffset", "endoffset")),
    Shape("CMeEE", ("characters", "inclusive"), ("start_idx", "end_idx")),
    Shape("Prodigy's token spans", ("inclusive-words",), ("token_start", "token_end"), needs=True),
    Shape("Stockmark", items=_pairs),
    Shape("Dataturks", ("inclusive",), gold=("annotation",), items=_points),
    Shape("CLUENER", ("inclusive",), gold=("label",), items=_by_mention),
)
