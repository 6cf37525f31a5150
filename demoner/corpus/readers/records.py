"""One JSON-like record, in any tool's shape, to a sentence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from demoner.corpus.readers import fields
from demoner.corpus.readers.annotations import gold_of_task, is_span_list, marked
from demoner.corpus.readers.context import Reading, quoted
from demoner.corpus.readers.offsets import Marked, marked_sentence
from demoner.corpus.readers.tags import (
    is_integer,
    is_tag,
    name_integers,
    tagged_sentence,
    uses_prefixes,
)
from demoner.corpus.sentence import Offsets, Sentence


def is_pair(value: Any) -> bool:
    """spaCy's `(text, {"entities": [...]})`, or the older `(text, [...])`."""
    return (
        isinstance(value, list | tuple)
        and len(value) == 2
        and isinstance(value[0], str)
        and isinstance(value[1], Mapping | list)
    )


def _is_list_of(value: Any, *kinds: type) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kinds) for item in value)


def read_records(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Sentence]:
    found = (reading.attempt(place, read_record, value, place, reading) for place, value in records)
    return filter(None, found)


def read_record(value: Any, place: str, reading: Reading) -> Sentence | None:
    """None for a record that its tool marks as not gold; it is counted."""
    if isinstance(value, Sentence):
        return value
    if is_pair(value):
        text, rest = value
        value = (
            {**rest, "text": text} if isinstance(rest, Mapping) else {"text": text, "spans": rest}
        )
    elif isinstance(value, list | tuple) and len(value) == 2 and _is_list_of(value, list, tuple):
        value = {"tokens": value[0], "tags": value[1]}
    elif not reading.labelled and isinstance(value, str):
        value = {"text": value}
    elif not reading.labelled and _is_list_of(value, str):
        value = {"tokens": value}
    if not isinstance(value, Mapping):
        raise reading.error(place, f"expected a record with text or tokens, not {quoted(value)}")
    record = dict(value)
    if isinstance(record.get("data"), Mapping) and "text" not in record:
        record = gold_of_task(record, place, reading) or {}
        if not record:
            return None
    if (
        reading.labelled
        and "entities" not in record
        and record.get("answer") in ("reject", "ignore")
    ):
        reading.count("rejected or ignored records left out", place)
        return None
    sentence = _Record(record, place, reading).sentence()
    return replace(sentence, extra=record, origin=reading.at(place))


class _Record:
    """Takes the fields that it reads out of `record`; the rest pass through."""

    def __init__(self, record: dict[str, Any], place: str, reading: Reading) -> None:
        self.record, self.place, self.reading = record, place, reading
        self.named = [self._named(column) for column in (reading.settings.columns or [])[:2]]

    def sentence(self) -> Sentence:
        text, words = self._text_and_words()
        spans = self._spans(text, words) if self.reading.labelled else []
        return marked_sentence(text, spans, self.place, self.reading, words)

    def _named(self, column: str | int) -> str:
        names = list(self.record)
        if column not in names and str(column).isdecimal() and 0 < int(column) <= len(names):
            return names[int(column) - 1]
        return str(column)

    def _candidates(self, known: Sequence[str], position: int) -> list[str]:
        if position < len(self.named):
            return [name for name in self.record if name == self.named[position]]
        if position == 1 and self.reading.role == "predictions":
            return fields.matching(self.record, fields.PREDICTED) or fields.matching(
                self.record, known
            )
        return fields.matching(self.record, known)

    def _fail(self, lacking: str) -> Exception:
        return self.reading.error(
            self.place,
            f"found no {lacking} among the fields {quoted(list(self.record))}; "
            "name the fields with --columns WORDS,TAGS",
        )

    def _text_and_words(self) -> tuple[str, Sequence[Offsets] | None]:
        record = self.record
        texts = [name for name in self._candidates(fields.TEXT, 0) if isinstance(record[name], str)]
        text = record.pop(texts[0]) if texts else None
        for name in self._candidates(fields.WORDS, 0):
            tokens = record[name]
            if not isinstance(tokens, list | tuple):
                continue
            if text is not None and (offsets := _offsets_in(text, tokens)) is not None:
                del record[name]
                return text, offsets
            if text is None or (self.reading.labelled and self._tag_field(len(tokens))):
                joined = Sentence.from_words(self._words(record.pop(name)))
                return joined.text, joined.offsets
            self.reading.count("records split anew, as their words miss the text", self.place)
        if text is None:
            if blank := self._candidates((*fields.TEXT, *fields.WORDS), 0):
                cause = (
                    f"the field {blank[0]!r} holds {quoted(record[blank[0]])}, not text or words"
                )
                raise self.reading.error(self.place, cause)
            raise self._fail("text or list of words")
        return text, None

    def _words(self, tokens: Sequence[Any]) -> list[str]:
        for token in tokens:
            if isinstance(token, bool) or not isinstance(token, str | int):
                raise self.reading.error(self.place, f"the token {quoted(token)} is not a string")
        if "" in tokens:
            self.reading.count("empty words read as a space", self.place, list(tokens).count(""))
        return [str(token) or " " for token in tokens]

    def _tag_field(self, length: int) -> str | None:
        """Named tags win over integers, which may have a twin such as `ner_tags_str`."""
        record = self.record
        names = self._candidates(fields.TAGS, 1)
        names += [other for name in names for other in record if str(other).startswith(f"{name}_")]
        lists = [name for name in names if _is_list_of(record[name], str, int, float, type(None))]
        lists = [name for name in lists if record[name] or not length or name == names[0]]
        named = [name for name in lists if all(is_tag(str(tag)) for tag in record[name])]
        twins = [name for name in lists if str(name).endswith(("_str", "_names"))]
        found = lists[:1] if lists and not all(map(is_integer, record[lists[0]])) else []
        return next(iter(found + named + twins + lists), None)

    def _spans(self, text: str, words: Sequence[Offsets] | None) -> list[Marked]:
        record = self.record
        known = self._candidates(fields.SPANS, 1)
        lists = [name for name in known if is_span_list(record[name])]
        filled = [name for name in lists if record[name] or name == "entities"]
        tag_field = self._tag_field(len(words or ()))
        if not filled and tag_field and (record[tag_field] or tag_field not in lists):
            if words is not None:
                return self._tagged(text, words, tag_field)
            raise self._fail(f"list of words for the tags in {tag_field!r}")
        if not filled and len(self.named) < 2:
            # Label Studio's short export names the field after the project's own control.
            filled = [name for name, value in record.items() if is_span_list(value, named=True)]
        if not (filled or lists):
            unread = [name for name in known if record[name] not in (None, "")]
            if unread or (words is not None and "answer" not in record):
                raise self._fail("list of tags or spans")
            self.reading.count("records with no entity field, read as having none", self.place)
            return []
        name = (filled or lists)[0]
        spans = record.pop(name)
        by_word = words is not None and fields.plain(name) == "ner"
        return [s for item in spans for s in marked(item, words, by_word, self.place, self.reading)]

    def _tagged(self, text: str, words: Sequence[Offsets], name: str) -> list[Marked]:
        tags, reading, places = self.record.pop(name), self.reading, [self.place] * len(words)
        if len(tags) != len(words):
            raise reading.error(self.place, f"{len(words)} tokens but {len(tags)} tags")
        if all(map(is_integer, tags)):
            tags = name_integers(tags, places, reading)
        tags = [tag if isinstance(tag, str) else "" for tag in tags]
        prefixed = uses_prefixes(reading.label_names or tags)
        sentence = tagged_sentence([text[a:b] for a, b in words], tags, places, prefixed, reading)
        return [
            Marked(words[span.start][0], words[span.end - 1][1], span.label, place=self.place)
            for span in sentence.spans
        ]


def _offsets_in(text: str, tokens: Sequence[Any]) -> list[Offsets] | None:
    """Where tokens given as strings, pairs or objects lie; None unless they make up the text."""
    offsets, done = [], 0
    for token in tokens:
        if isinstance(token, Mapping):
            token = [token["start"], token.get("end")] if "start" in token else token.get("text")
        if isinstance(token, str):
            token = [text.find(token, done), text.find(token, done) + len(token)]
        if not (_is_list_of(token, int) and len(token) == 2):
            return None
        start, end = token
        if not done <= start < end <= len(text) or text[done:start].strip():
            return None
        offsets.append((start, done := end))
    return None if text[done:].strip() else offsets
