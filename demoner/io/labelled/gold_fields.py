"""Finding the field of a record that holds its gold, as tags or as spans."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from demoner.io import fields
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.labelled.shapes import OWN_SHAPE, SHAPES, RawSpan
from demoner.io.labelled.tagged import name_integers, tagged_sentence
from demoner.io.parsing.records import Record, is_list_of
from demoner.io.parsing.tags import is_integer, is_tag, uses_prefixes
from demoner.io.reading import quoted

_FLAG = "--columns TEXT,GOLD"
_MODELS_GUESS = re.compile("(?i)pred|suggest|guess|model|auto")
_LIKE_OFFSETS = re.compile(r"(?i)(?:start|begin|offset|from)\w*': \d|\[\d+, \d+")


class LabelledRecord(Record):
    def draft(self) -> Draft:
        text = self.take_text()
        found = self.take_words(text, must_keep=self._tag_field(has_words=True) is not None)
        if found is None:
            raise self.no_text(_FLAG)
        draft = Draft(found[0], self.place, words=found[1], extra=self.values)
        self._add_gold(draft, has_text=text is not None)
        return draft

    def _gold_fields(self, known: Sequence[str]) -> list[str]:
        """The field that --columns names second, or else those with a `known` name."""
        if len(self.chosen) > 1:
            return [name for name in self.values if name == self.chosen[1]]
        predicted = fields.matching(self.values, fields.PREDICTED)
        if predicted and self.reading.role == "predictions":
            return predicted
        return fields.matching(self.values, known)

    def _tag_field(self, has_words: bool) -> str | None:
        """Named tags win over integers, which may have a twin such as `ner_tags_str`."""
        values = self.values
        names = self._gold_fields(fields.TAGS)
        names += [other for name in names for other in values if str(other).startswith(f"{name}_")]
        lists = [name for name in names if is_list_of(values[name], str, int, float, type(None))]
        if has_words:
            lists = [name for name in lists if values[name] or name == names[0]]
        if not lists:
            return None
        if not all(is_integer(tag) for tag in values[lists[0]]):
            return lists[0]
        named = [name for name in lists if all(is_tag(str(tag)) for tag in values[name])]
        twins = [name for name in lists if str(name).endswith(("_str", "_names"))]
        return (named or twins or lists)[0]

    def _add_gold(self, draft: Draft, has_text: bool) -> None:
        values = self.values
        span_fields = self._gold_fields(fields.SPANS)
        span_lists = [name for name in span_fields if _may_hold_spans(values[name])]
        filled = [name for name in span_lists if values[name] or name == "entities"]
        tag_field = self._tag_field(has_words=bool(draft.words))
        if not filled and tag_field and (values[tag_field] or tag_field not in span_lists):
            self._add_tags(draft, tag_field)
            return

        others = [name for name, value in values.items() if value and _may_hold_spans(value)]
        if not filled and len(self.chosen) < 2:
            # Label Studio's short export names the field after the project's own control.
            own_shape = [name for name in others if OWN_SHAPE.spans(values[name])]
            filled = [name for name in own_shape if not _MODELS_GUESS.search(str(name))]
        if filled or span_lists:
            self._add_spans(draft, (filled or span_lists)[0], has_text)
            return

        unread = [name for name in span_fields if values[name] not in (None, "")]
        unread += [name for name in others if _LIKE_OFFSETS.search(repr(values[name]))]
        if unread:
            raise self.lacks("list of tags or spans", _FLAG, nearest=unread[0])
        # Prodigy and Argilla give words, and no field of spans where nothing was marked.
        if draft.words is not None and not values.keys() & {"answer", "annotation"}:
            raise self.lacks("list of tags or spans", _FLAG)
        self.reading.count("records with no entity field, read as having none", self.place)

    def _add_spans(self, draft: Draft, name: str, has_text: bool) -> None:
        gold = self.values.pop(name)
        if not gold:
            return
        for shape in SHAPES:
            if not shape.suits(name, has_text, has_words=draft.words is not None):
                continue
            spans = shape.spans(gold)
            if spans is not None:
                self.reading.found(shape.name)
                draft.units = shape.units
                draft.annotations = [item for span in spans for item in self._annotations(span)]
                return
        raise self.reading.error(
            self.place,
            f"{name!r} holds {quoted(gold)}, which is no known shape; the nearest is our own, "
            "in which each entity needs a start, an end and a label",
        )

    def _annotations(self, span: RawSpan) -> list[Annotation]:
        """One for each of the span's labels."""
        labels = span.label if isinstance(span.label, list) else [span.label]
        if all(self._is_label_number(label) for label in labels):
            labels = name_integers(labels, [self.place] * len(labels), self.reading)
        is_named = labels and all(isinstance(label, str) and label.strip() for label in labels)
        if not (is_named and is_integer(span.start) and is_integer(span.end)):
            given = quoted([span.start, span.end, span.label])
            cause = f"an entity needs a start, an end and a label: {given}"
            raise self.reading.error(self.place, cause)
        start, end = int(float(span.start)), int(float(span.end))
        return [Annotation(start, end, label, span.mention, self.place) for label in labels]

    def _is_label_number(self, label: Any) -> bool:
        if isinstance(label, str) and not self.reading.label_names:
            return False
        return is_integer(label)

    def _add_tags(self, draft: Draft, name: str) -> None:
        reading, offsets = self.reading, draft.words
        if offsets is None:
            raise self.lacks(f"list of words for the tags in {name!r}", _FLAG)
        reading.found("lists of words and tags")
        tags = self.values.pop(name)
        if len(tags) != len(offsets):
            raise reading.error(self.place, f"{len(offsets)} tokens but {len(tags)} tags")
        if all(is_integer(tag) for tag in tags):
            tags = name_integers(tags, [self.place] * len(tags), reading)
        tags = [tag if isinstance(tag, str) else "" for tag in tags]
        words = [draft.text[start:end] for start, end in offsets]
        prefixed = uses_prefixes(reading.label_names or tags)
        for span in tagged_sentence(words, tags, self.place, reading, prefixed=prefixed).spans:
            start, end = offsets[span.start][0], offsets[span.end - 1][1]
            draft.annotations.append(Annotation(start, end, span.label, place=self.place))


def _may_hold_spans(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(item, Mapping | list) for item in value.values())
    return is_list_of(value, Mapping, list, tuple)
