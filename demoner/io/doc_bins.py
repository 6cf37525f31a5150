"""spaCy's .spacy files, to and from records."""

from collections.abc import Iterator, Sequence
from typing import Any

from demoner.errors import DemonerError, first_line
from demoner.runtime.extras import require
from demoner.text.sentence import Sentence


def doc_bin_records(content: bytes, name: str) -> Iterator[dict[str, Any]]:
    tokens = require(name, "spacy.tokens", "spacy")
    vocabulary = require(name, "spacy.vocab", "spacy").Vocab()
    try:
        docs = list(tokens.DocBin().from_bytes(content).get_docs(vocabulary))
    except (ValueError, KeyError, TypeError) as error:
        raise DemonerError(f"{name}: not a spaCy DocBin ({first_line(error)})") from None
    for doc in docs:
        words = [[token.idx, token.idx + len(token)] for token in doc if token.text.strip()]
        spans = [
            {
                "start": span.start_char,
                "end": span.end_char,
                "label": span.label_,
                "text": span.text,
            }
            for span in doc.ents
        ]
        yield {"text": doc.text, "words": words, "entities": spans}


def as_doc_bin(records: Sequence[Sentence]) -> bytes:
    tokens = require("--to spacy", "spacy.tokens", "spacy")
    vocabulary, docs = require("--to spacy", "spacy.vocab", "spacy").Vocab(), tokens.DocBin()
    for record in records:
        words: list[str] = []
        spaces: list[bool] = []
        done = 0
        for start, end in (*record.offsets, (len(record.text),) * 2):
            # spaCy keeps one space as a flag on the word before, and any others as a token.
            gap = record.text[done:start]
            if words and gap.startswith(" "):
                spaces[-1], gap = True, gap[1:]
            added = list(filter(None, (gap, record.text[start:end])))
            words += added
            spaces += [False] * len(added)
            done = end
        doc = tokens.Doc(vocabulary, words=words, spaces=spaces)
        doc.ents = [doc.char_span(item.start, item.end, item.label) for item in record.entities]
        docs.add(doc)
    return bytes(docs.to_bytes())
