"""What `predict` takes."""

from collections.abc import Iterable, Sequence
from typing import Any

from demoner.errors import DemonerError
from demoner.io.texts import read_inputs
from demoner.text.sentence import Sentence


def input_records(inputs: Iterable[Any], threshold: float = 0.0) -> list[Sentence]:
    if isinstance(inputs, str):
        raise DemonerError("predict takes a list of texts; for one, use predict([text])")
    if not 0 <= threshold <= 1:
        raise DemonerError(f"threshold must be from 0 to 1, not {threshold}")
    if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):  # A table of records.
        return [record for batch in read_inputs(inputs) for record in batch]
    return [_record(item) for item in inputs]


def _record(item: Any) -> Sentence:
    if isinstance(item, str):
        return Sentence(item, (), raw=True)
    if isinstance(item, Sequence) and all(isinstance(word, str) for word in item):
        return Sentence.from_words([word or " " for word in item])
    raise DemonerError(f"predict takes strings or lists of words, not {type(item).__name__}")
