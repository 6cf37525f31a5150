"""JSON-like records, in any tool's shape, to sentences."""

from collections.abc import Iterable
from typing import Any

from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Draft
from demoner.io.labelled.gold_fields import LabelledRecord
from demoner.io.labelled.label_studio import gold_of_task
from demoner.io.labelled.markup import marked_up_field, plain_copies, slot_draft
from demoner.io.labelled.units import settle_units
from demoner.io.parsing.records import is_label_studio_task, named_fields
from demoner.io.reading import Reading, quoted
from demoner.text.sentence import Sentence


def read_records(records: Iterable[tuple[str, Any]], reading: Reading) -> list[Sentence]:
    """`records` are places and values. The whole file decides where its gold is, and its unit."""
    gold: list[tuple[str, Sentence | dict[str, Any]]] = []
    for place, value in records:
        if isinstance(value, Sentence):
            gold.append((place, value))
        elif (values := _gold_record(value, place, reading)) is not None:
            gold.append((place, values))

    marked_up = marked_up_field([item for _, item in gold if isinstance(item, dict)], reading)
    drafts: list[Draft | Sentence] = []
    for place, item in gold:
        if isinstance(item, Sentence):
            drafts.append(item)
        elif marked_up is not None:
            drafts.append(_draft_from_markup(item, marked_up, place, reading))
        else:
            drafts.append(LabelledRecord(item, place, reading).draft())

    settle_units([draft for draft in drafts if isinstance(draft, Draft)], reading)
    return [
        annotated_sentence(draft, reading) if isinstance(draft, Draft) else draft
        for draft in drafts
    ]


def _gold_record(value: Any, place: str, reading: Reading) -> dict[str, Any] | None:
    """A record's fields, or None if its tool marks it as not gold."""
    values = named_fields(value, place, reading)
    if is_label_studio_task(values):
        return gold_of_task(values, place, reading)
    if "entities" not in values and values.get("answer") in ("reject", "ignore"):  # Prodigy
        reading.count("rejected or ignored records left out", place)
        return None
    has_failed = "entities" in values and isinstance(values.get("error"), str) and values["error"]
    if has_failed and reading.role != "predictions":  # Its labels are unknown, not absent.
        reading.count("records that a language model failed to label left out", place)
        return None
    is_unanswered = "prediction" in values and values.get("annotation", ()) is None  # Argilla
    if is_unanswered and reading.role != "predictions":
        reading.count("unlabelled records left out", place)
        return None
    return values


def _draft_from_markup(values: dict[str, Any], name: str, place: str, reading: Reading) -> Draft:
    marked = values.get(name)
    if not isinstance(marked, str):
        raise reading.error(place, f"the field {name!r} holds {quoted(marked)}, not marked-up text")
    reading.found("[type : mention] markup")
    if not marked.strip():
        reading.count("records with no markup, read as having no entity", place)
        return LabelledRecord({**values, name: "", "entities": []}, place, reading).draft()
    draft = slot_draft(marked, place)
    used = {name, *plain_copies(values, name)}
    draft.extra = {key: value for key, value in values.items() if key not in used}
    return draft
