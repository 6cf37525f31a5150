"""The gold of Label Studio's tasks."""

import re
from collections.abc import Mapping
from typing import Any

from demoner.io.parsing.records import is_list_of, task_data
from demoner.io.reading import Reading

_ADDRESS = re.compile(r"(?:/data/|(?:https?|s3|gs|azure-blob)://)\S+")
# These mark entities too, but count their offsets within parts of a page or a dialogue.
_OTHER_ENTITY_RESULTS = ("hypertextlabels", "paragraphlabels")


def gold_of_task(task: dict[str, Any], place: str, reading: Reading) -> dict[str, Any] | None:
    """A task as a record of our own shape, or None if nobody has annotated it."""
    annotation = _chosen_annotation(task, place, reading)
    if annotation is None:
        return None
    spans = _spans(annotation.get("result"), place, reading)
    record = task_data(task, reading)
    text = str(record.get("text"))
    if _ADDRESS.fullmatch(text):
        mentions = [str(span.get("text")) for span in spans if isinstance(span, dict)]
        if any(mention not in text for mention in mentions):
            cause = f"the task holds only the address {text}; put its document there"
            raise reading.error(place, cause)
    reading.found("Label Studio tasks")
    return record | {"entities": spans}


def _chosen_annotation(
    task: dict[str, Any], place: str, reading: Reading
) -> Mapping[str, Any] | None:
    """The ground truth, or else the first annotation that was not cancelled."""
    annotations = task.get("annotations") or task.get("completions") or []
    if reading.role == "predictions":
        annotations = task.get("predictions") or annotations
    if not is_list_of(annotations, Mapping):
        raise reading.error(place, "'annotations' is not a list of Label Studio annotations")
    done: list[Mapping[str, Any]] = [item for item in annotations if not item.get("was_cancelled")]
    if len(done) < len(annotations):
        reading.count("cancelled annotations left out", place, len(annotations) - len(done))
    if not done:
        reading.count("tasks with no annotation left out", place)
        return None
    if len(done) > 1:
        reading.count("further annotations of one task left out", place, len(done) - 1)
    return next((item for item in done if item.get("ground_truth")), done[0])


def _spans(results: Any, place: str, reading: Reading) -> list[Any]:
    if not is_list_of(results, Mapping):
        raise reading.error(place, "an annotation's 'result' is not a list of objects")
    spans = [item.get("value") for item in results if item.get("type") == "labels"]
    for item in results:
        kind, value = item.get("type"), item.get("value")
        # A taxonomy may class the whole text, refine a span of `labels`, or be the span's type.
        is_own_span = kind == "taxonomy" and isinstance(value, Mapping) and "start" in value
        if kind in _OTHER_ENTITY_RESULTS or (is_own_span and not spans):
            raise reading.error(
                place,
                f"its entities are Label Studio's {kind!r} results, which cannot be read; "
                "label the plain text with <Labels> and <Text>, and export that",
            )
    if len(spans) < len(results):
        reading.count("results that are not entities left out", place, len(results) - len(spans))
    return spans
