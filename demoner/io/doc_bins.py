"""spaCy's .spacy files."""

from collections.abc import Sequence
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.runtime.extras import require
from demoner.text.sentence import Offsets, Sentence, cut_words

SPAN_GROUP = "sc"  # Where spaCy's span categoriser keeps entities that may overlap.


def load_docs(content: bytes, name: str) -> list[Any]:
    tokens = require(name, "spacy.tokens", "spacy")
    vocabulary = require(name, "spacy.vocab", "spacy").Vocab()
    try:
        return list(tokens.DocBin().from_bytes(content).get_docs(vocabulary))
    except (ValueError, KeyError, TypeError) as error:
        raise DemonerError(f"{name}: not a spaCy DocBin ({first_line(error)})") from None


def word_offsets(doc: Any) -> list[Offsets]:
    return [(token.idx, token.idx + len(token)) for token in doc if token.text.strip()]


def as_doc_bin(records: Sequence[Sentence]) -> bytes:
    """`doc.ents` has the flat entities. If any are nested, `doc.spans["sc"]` has them all."""
    tokens = require("--to spacy", "spacy.tokens", "spacy")
    vocabulary = require("--to spacy", "spacy.vocab", "spacy").Vocab()
    has_nested = any(record.inner for record in records)
    docs = tokens.DocBin()
    for record in records:
        words, spaces = _tokens_and_spaces(record)
        doc = tokens.Doc(vocabulary, words=words, spaces=spaces)
        spans = {
            item: doc.char_span(item.start, item.end, item.label) for item in record.all_entities
        }
        doc.ents = [spans[item] for item in record.entities]
        if has_nested:
            doc.spans[SPAN_GROUP] = list(spans.values())
        docs.add(doc)
    return bytes(docs.to_bytes())


def _tokens_and_spaces(record: Sentence) -> tuple[list[str], list[bool]]:
    """spaCy keeps one space as a flag on the token before it, and any others as a token."""
    inner_edges = sorted({edge for item in record.inner for edge in (item.start, item.end)})
    text_end = (len(record.text), len(record.text))
    tokens: list[str] = []
    spaces: list[bool] = []
    position = 0
    for start, end in (*cut_words(record.offsets, inner_edges), text_end):
        gap = record.text[position:start]
        if tokens and gap.startswith(" "):
            spaces[-1] = True
            gap = gap[1:]
        for token in (gap, record.text[start:end]):
            if token:
                tokens.append(token)
                spaces.append(False)
        position = end
    return tokens, spaces
