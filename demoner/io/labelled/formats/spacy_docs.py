"""The gold of spaCy's documents: `doc.ents`, and a group of `doc.spans`."""

from collections.abc import Iterator, Sequence
from typing import Any

from demoner.io.doc_bins import SPAN_GROUP, load_docs, word_offsets
from demoner.io.files import InputFile
from demoner.io.labelled.annotated import annotated_sentence
from demoner.io.labelled.drafts import Annotation, Draft
from demoner.io.reading import Reading
from demoner.text.sentence import Sentence

_NOT_ANNOTATED = 0  # A token's `ent_iob` where nobody said whether it is in an entity.


def read(file: InputFile, reading: Reading) -> Iterator[Sentence]:
    docs = load_docs(file.content(), reading.name)
    group = _gold_group(docs, reading)
    annotated = 0
    for number, doc in enumerate(docs, 1):
        place = f"record {number}"
        if _is_annotated(doc, group):
            annotated += 1
            yield annotated_sentence(_draft(doc, group, place, reading), reading)
        else:
            reading.count("documents with tokens that nobody annotated left out", place)
    if docs and not annotated:
        cause = "every document has tokens that nobody annotated, which cannot be taken for O"
        raise reading.error("", cause)


def _gold_group(docs: Sequence[Any], reading: Reading) -> str | None:
    """The name of the group of `doc.spans` that holds entities, if one does."""
    names = sorted({name for doc in docs for name, spans in doc.spans.items() if len(spans)})
    if len(reading.columns) > 1 and names:
        if reading.columns[1] not in (*names, "ents"):
            known = ", ".join(["ents", *names])
            raise reading.error("", f"no spans are named {reading.columns[1]!r}; there are {known}")
        return None if reading.columns[1] == "ents" else str(reading.columns[1])
    if SPAN_GROUP in names:
        group = SPAN_GROUP
    elif not names or any(doc.ents for doc in docs):
        group = None
    elif len(names) == 1:
        group = names[0]
    else:
        raise reading.error(
            "",
            f"doc.ents is empty, and doc.spans has the groups {', '.join(names)}; say which to "
            f"read, as in --columns text,{names[0]}",
        )
    for name in names:
        if name != group:
            reading.note(f"doc.spans[{name!r}] is not read (--columns text,{name} reads it)")
    return group


def _is_annotated(doc: Any, group: str | None) -> bool:
    if group in doc.spans:
        return True
    return all(token.ent_iob != _NOT_ANNOTATED or token.is_space for token in doc)


def _draft(doc: Any, group: str | None, place: str, reading: Reading) -> Draft:
    spans = [*doc.ents, *doc.spans.get(group, [])]
    if not all(span.label_ for span in spans):
        raise reading.error(place, f"a span of doc.spans[{group!r}] has no label")
    annotations = [
        Annotation(span.start_char, span.end_char, span.label_, place=place) for span in spans
    ]
    return Draft(doc.text, place, list(dict.fromkeys(annotations)), words=word_offsets(doc))
