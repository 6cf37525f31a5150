"""Finding the text and the words of a JSON-like record, in any tool's shape."""

from collections.abc import Mapping, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.reading import Reading, RecordError, quoted
from demoner.text.sentence import Offsets, Sentence


def is_list_of(value: Any, *kinds: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kinds) for item in value)


def is_text_with_spans(value: Any) -> bool:
    """Whether this is spaCy's `(text, {"entities": [...]})`, or the older `(text, [...])`."""
    if not (isinstance(value, list | tuple) and len(value) == 2):
        return False
    return isinstance(value[0], str) and isinstance(value[1], Mapping | list)


def named_fields(value: Any, place: str, reading: Reading) -> dict[str, Any]:
    """A copy of a record's fields. The two halves of a pair are given names."""
    if isinstance(value, RecordError):
        raise value
    if isinstance(value, Mapping):
        return dict(value)
    if is_text_with_spans(value):
        text, gold = value
        if isinstance(gold, Mapping):
            return {**gold, "text": text}
        return {"text": text, "spans": gold}
    if is_list_of(value, list, tuple) and len(value) == 2:
        return {"tokens": value[0], "tags": value[1]}
    raise reading.error(place, f"expected a record with text or tokens, not {quoted(value)}")


def is_label_studio_task(values: Mapping[str, Any]) -> bool:
    return isinstance(values.get("data"), Mapping) and "text" not in values


def task_data(task: Mapping[str, Any], reading: Reading) -> dict[str, Any]:
    """The fields of a Label Studio task's data. Its only string is its text, whatever its name."""
    data = dict(task["data"])
    strings = [name for name, value in data.items() if isinstance(value, str)]
    if "text" not in data and len(strings) == 1 and not reading.columns:
        data["text"] = data.pop(strings[0])
    return {"id": task["id"], **data} if "id" in task else data


class Record:
    """A record's fields. Those that are read are taken out of `values`; the rest pass through."""

    def __init__(self, values: dict[str, Any], place: str, reading: Reading) -> None:
        self.values = values
        self.place = place
        self.reading = reading
        # The names of the text's field and the gold's, where --columns gives them.
        self.chosen = [self._name_of(column) for column in reading.columns[:2]]

    def text_fields(self, known: Sequence[str] = fields.TEXT) -> list[str]:
        """The field that --columns names first, or else those with a `known` name."""
        if self.chosen:
            return [name for name in self.values if name == self.chosen[0]]
        return fields.matching(self.values, known)

    def take_text(self) -> str | None:
        for name in self.text_fields():
            if isinstance(self.values[name], str):
                return str(self.values.pop(name))
        return None

    def take_words(
        self, text: str | None, *, must_keep: bool = False
    ) -> tuple[str, Sequence[Offsets] | None] | None:
        """The final text and the offsets of its words, or None if there is no text at all.

        Words that do not make up `text` are passed over. With `must_keep` they replace it.
        """
        for name in self.text_fields(fields.WORDS):
            tokens = self.values[name]
            if not isinstance(tokens, list | tuple):
                continue
            if text is not None and (offsets := _offsets_in(text, tokens)) is not None:
                del self.values[name]
                return text, offsets
            if text is None or must_keep:
                joined = Sentence.from_words(self._words(self.values.pop(name)))
                return joined.text, joined.offsets
            self.reading.count("records split anew, as their words miss the text", self.place)
        return None if text is None else (text, None)

    def no_text(self, flag: str) -> RecordError:
        if names := self.text_fields((*fields.TEXT, *fields.WORDS)):
            held = quoted(self.values[names[0]])
            cause = f"the field {names[0]!r} holds {held}, not text or words"
            return self.reading.error(self.place, cause)
        return self.lacks("text or list of words", flag)

    def lacks(self, what: str, flag: str, nearest: str | None = None) -> RecordError:
        cause = f"found no {what} among the fields {quoted(list(self.values))}"
        if nearest is not None:
            cause += f"; the nearest is {nearest!r}"
        return self.reading.error(self.place, f"{cause}; name the right fields with {flag}")

    def _name_of(self, column: str | int) -> str:
        names = list(self.values)
        is_number = column not in names and str(column).isdecimal()
        if is_number and 0 < int(column) <= len(names):
            return names[int(column) - 1]
        return str(column)

    def _words(self, tokens: Sequence[Any]) -> list[str]:
        for token in tokens:
            if isinstance(token, bool) or not isinstance(token, str | int):
                raise self.reading.error(self.place, f"the token {quoted(token)} is not a string")
        if "" in tokens:
            self.reading.count("empty words read as a space", self.place, tokens.count(""))
        return [str(token) or " " for token in tokens]


def _offsets_in(text: str, tokens: Sequence[Any]) -> list[Offsets] | None:
    """Where tokens given as strings, pairs or objects lie. None unless they make up the text."""
    offsets = []
    position = 0
    for token in tokens:
        if isinstance(token, Mapping):
            token = [token["start"], token.get("end")] if "start" in token else token.get("text")
        if isinstance(token, str):
            start = text.find(token, position)
            token = [start, start + len(token)]
        if not (is_list_of(token, int) and len(token) == 2):
            return None
        start, end = token
        if not position <= start < end <= len(text) or text[position:start].strip():
            return None
        offsets.append((start, end))
        position = end
    return None if text[position:].strip() else offsets
