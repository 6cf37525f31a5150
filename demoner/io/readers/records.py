"""One JSON-like record, in any tool's shape, to a sentence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from demoner.io.readers import fields
from demoner.io.readers.context import Reading, RecordError, quoted
from demoner.io.readers.label_studio import gold_of_task
from demoner.io.readers.offsets import Draft, Marked, marked_sentence, settle_units
from demoner.io.readers.shapes import SHAPES, Shape
from demoner.io.readers.tags import (
    is_integer,
    is_tag,
    name_integers,
    tagged_sentence,
    uses_prefixes,
)
from demoner.text.sentence import Offsets, Sentence

_USUAL = Shape("")
_GUESS = re.compile("(?i)pred|suggest|guess|model|auto")
_OFFSETS = re.compile(r"(?i)(?:start|begin|offset|from)\w*': \d|\[\d+, \d+")


def _may_hold_spans(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(item, Mapping | list) for item in value.values())
    return _is_list_of(value, Mapping, list, tuple)


def is_pair(value: Any) -> bool:
    """spaCy's `(text, {"entities": [...]})`, or the older `(text, [...])`."""
    return (
        isinstance(value, list | tuple)
        and len(value) == 2
        and isinstance(value[0], str)
        and isinstance(value[1], Mapping | list)
    )


def _is_list_of(value: Any, *kinds: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kinds) for item in value)


def read_records(records: Iterable[tuple[str, Any]], reading: Reading) -> Iterator[Sentence]:
    """Labelled records are all read first, since the whole file decides what its offsets count."""
    if not reading.labelled:
        return (reading.attempt(at, _text_to_tag, value, at, reading) for at, value in records)
    drafts = [draft for at, value in records if (draft := _draft(value, at, reading))]
    settle_units([draft for draft in drafts if isinstance(draft, Draft)], reading)
    return (_finished(draft, reading) for draft in drafts)


def _text_to_tag(value: Any, place: str, reading: Reading) -> Sentence:
    return _finished(_draft(value, place, reading) or Sentence("", ()), reading)


def _finished(draft: Draft | Sentence, reading: Reading) -> Sentence:
    if isinstance(draft, Sentence):
        return draft
    sentence = marked_sentence(draft.text, draft.spans, draft.place, reading, draft.words)
    return replace(sentence, extra=draft.extra)


def _draft(value: Any, place: str, reading: Reading) -> Draft | Sentence | None:
    """None for a record that its tool marks as not gold; it is counted."""
    if isinstance(value, RecordError):
        raise value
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
    is_unanswered = "prediction" in record and record.get("annotation", ()) is None
    is_unanswered &= reading.role != "predictions"
    is_rejected = "entities" not in record and record.get("answer") in ("reject", "ignore")
    if reading.labelled and (is_unanswered or is_rejected):
        kind = "rejected or ignored" if is_rejected else "unlabelled"
        reading.count(f"{kind} records left out", place)
        return None
    return _Record(record, place, reading).draft()


class _Record:
    """Takes the fields that it reads out of `record`; the rest pass through."""

    def __init__(self, record: dict[str, Any], place: str, reading: Reading) -> None:
        self.record, self.place, self.reading = record, place, reading
        self.named = [self._named(column) for column in (reading.settings.columns or [])[:2]]

    def draft(self) -> Draft:
        has_text = any(isinstance(self.record[n], str) for n in self._candidates(fields.TEXT, 0))
        draft = Draft(*self._text_and_words(), self.place, self.record)
        if self.reading.labelled:
            self._add_entities(draft, has_text)
        return draft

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

    def _fail(self, lacking: str, *likely: str) -> Exception:
        hint = f"; the nearest is {likely[0]!r}" if likely else ""
        cause = f"found no {lacking} among the fields {quoted(list(self.record))}{hint}"
        flag = "--columns TEXT,GOLD" if self.reading.labelled else "--columns NAME"
        return self.reading.error(self.place, f"{cause}; name the right fields with {flag}")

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

    def _add_entities(self, draft: Draft, has_text: bool) -> None:
        record, known = self.record, self._candidates(fields.SPANS, 1)
        lists = [name for name in known if _may_hold_spans(record[name])]
        filled = [name for name in lists if record[name] or name == "entities"]
        tags = self._tag_field(len(draft.words or ()))
        if not filled and tags and (record[tags] or tags not in lists):
            if draft.words is None:
                raise self._fail(f"list of words for the tags in {tags!r}")
            draft.spans = self._tagged(draft.text, draft.words, tags)
            return
        others = [n for n, value in record.items() if value and _may_hold_spans(value)]
        if not filled and len(self.named) < 2:
            # Label Studio's short export names the field after the project's own control.
            filled = [n for n in others if _USUAL.spans(record[n]) and not _GUESS.search(str(n))]
        if filled or lists:
            self._add_spans(draft, (filled or lists)[0], has_text)
            return
        unread = [name for name in known if record[name] not in (None, "")]
        unread += [name for name in others if _OFFSETS.search(repr(record[name]))]
        if unread or (draft.words is not None and not record.keys() & {"answer", "annotation"}):
            raise self._fail("list of tags or spans", *unread)
        self.reading.count("records with no entity field, read as having none", self.place)

    def _add_spans(self, draft: Draft, name: str, has_text: bool) -> None:
        gold, reading, field = self.record.pop(name), self.reading, fields.plain(name)
        has = {False: True, True: draft.words is not None, "only": not has_text}
        for shape in SHAPES if gold else ():
            is_its_field = field in shape.gold or shape.gold is fields.SPANS
            if is_its_field and has[shape.needs] and (found := shape.spans(gold)) is not None:
                reading.shapes[shape.name], draft.units = None, shape.units
                draft.spans = [span for item in found for span in self._marked(*item)]
                return
        if gold:
            raise reading.error(
                self.place,
                f"{name!r} holds {quoted(gold)}, which is no known shape; the nearest is our own, "
                "in which each entity needs a start, an end and a label",
            )

    def _marked(self, start: Any, end: Any, label: Any, mention: str | None) -> list[Marked]:
        labels, reading = label if isinstance(label, list) else [label], self.reading
        if all(is_integer(x) and (reading.label_names or not isinstance(x, str)) for x in labels):
            labels = name_integers(labels, [self.place] * len(labels), reading)
        is_named = labels and all(isinstance(name, str) and name.strip() for name in labels)
        if not (is_named and is_integer(start) and is_integer(end)):
            cause = f"an entity needs a start, an end and a label: {quoted([start, end, label])}"
            raise reading.error(self.place, cause)
        return [Marked(int(float(start)), int(float(end)), x, mention, self.place) for x in labels]

    def _tagged(self, text: str, words: Sequence[Offsets], name: str) -> list[Marked]:
        self.reading.shapes["lists of words and tags"] = None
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
