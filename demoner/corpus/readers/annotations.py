"""Spans as annotation tools write them."""

from collections.abc import Mapping, Sequence
from typing import Any

from demoner.corpus.readers.context import Reading, quoted
from demoner.corpus.readers.offsets import Marked
from demoner.corpus.readers.tags import is_integer
from demoner.corpus.sentence import Offsets

_EDGES = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("start_idx", "end_idx"),
    ("start_char", "end_char"),
    ("begin", "end"),
    ("token_start", "token_end"),
)
_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity")
_MENTIONS = ("text", "entity", "mention")


def is_span_list(value: Any, *, named: bool = False) -> bool:
    """With `named`, only for a filled list of objects that each have offsets and a label."""
    if not isinstance(value, list | tuple):
        return False
    if not named:
        return all(isinstance(item, Mapping | list | tuple) for item in value)
    return bool(value) and all(
        isinstance(item, Mapping) and "start" in item and any(key in item for key in _LABELS)
        for item in value
    )


def marked(
    item: Any, words: Sequence[Offsets] | None, by_word: bool, place: str, reading: Reading
) -> list[Marked]:
    """One span for each of the item's labels. `by_word` offsets count words, the end included."""
    mention = None
    start: Any
    end: Any
    if isinstance(item, Mapping):
        edges = next((pair for pair in _EDGES if pair[0] in item), _EDGES[0])
        start, end = item.get(edges[0]), item.get(edges[1])
        label_key = next((key for key in _LABELS if key in item), "")
        label = item.get(label_key)
        copies = [item.get(key) for key in _MENTIONS if key != label_key]
        mention = next((copy for copy in copies if isinstance(copy, str)), None)
        by_word = edges[0] == "token_start"
        if edges[0] == "start_idx" and mention is None:
            cause = "end_idx may be inclusive or not, and no 'entity' field holds the mention"
            raise reading.error(place, cause)
    else:
        start, end, label = (*item, None, None, None)[:3]
    labels: list[Any] = label if isinstance(label, list) else [label]
    if reading.label_names and all(map(is_integer, labels)):
        names = dict(enumerate(reading.label_names))
        labels = [names.get(int(float(number))) for number in labels]
    named = labels and all(isinstance(name, str) and name.strip() for name in labels)
    if not (named and is_integer(start) and is_integer(end)):
        raise reading.error(place, f"an entity needs a start, an end and a label: {quoted(item)}")
    start, end = int(float(start)), int(float(end))
    if by_word:
        if words is None or not 0 <= start <= end < len(words):
            cause = (
                f"words {start} to {end} (inclusive) are not among the {len(words or ())} tokens"
            )
            raise reading.error(place, cause)
        start, end = words[start][0], words[end][1]
    return [Marked(start, end, name, mention, place) for name in labels]


def gold_of_task(task: dict[str, Any], place: str, reading: Reading) -> dict[str, Any] | None:
    """A Label Studio task as a plain record, or None if nobody has annotated it."""
    record = {"id": task["id"], **task["data"]} if "id" in task else dict(task["data"])
    if "text" not in record:
        strings = [name for name, value in task["data"].items() if isinstance(value, str)]
        if len(strings) == 1 and not reading.settings.columns:
            record["text"] = record.pop(strings[0])
    if not reading.labelled:
        return record or {"data": {}}
    annotations = task.get("annotations") or task.get("completions") or []
    if reading.role == "predictions":
        annotations = task.get("predictions") or annotations
    if not isinstance(annotations, list) or not all(isinstance(a, Mapping) for a in annotations):
        raise reading.error(place, "'annotations' is not a list of Label Studio annotations")
    done = [item for item in annotations if not item.get("was_cancelled")]
    if len(done) < len(annotations):
        reading.count("cancelled annotations left out", place, len(annotations) - len(done))
    if not done:
        reading.count("tasks with no annotation left out", place)
        return None
    if len(done) > 1:
        reading.count("further annotations of one task left out", place, len(done) - 1)
    results = max(done, key=lambda item: bool(item.get("ground_truth"))).get("result")
    if not isinstance(results, list) or not all(isinstance(item, Mapping) for item in results):
        raise reading.error(place, "an annotation's 'result' is not a list of objects")
    spans = [item.get("value") for item in results if item.get("type") == "labels"]
    if len(spans) < len(results):
        reading.count("results that are not entities left out", place, len(results) - len(spans))
    return record | {"entities": spans}
