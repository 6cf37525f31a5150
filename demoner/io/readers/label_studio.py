"""Label Studio's tasks."""

import re
from collections.abc import Mapping
from typing import Any

from demoner.io.readers.context import Reading

_ADDRESS = re.compile(r"(?:/data/|(?:https?|s3|gs|azure-blob)://)\S+")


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
    is_address = _ADDRESS.fullmatch(text := str(record.get("text")))
    if is_address and any(isinstance(x, dict) and str(x.get("text")) not in text for x in spans):
        cause = f"the task holds only the address {text}; put its document there"
        raise reading.error(place, cause)
    reading.shapes["Label Studio tasks"] = None
    return record | {"entities": spans}
