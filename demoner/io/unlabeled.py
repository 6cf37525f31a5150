"""Raw text, to learn from or to label."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from demoner.errors import DemonerError
from demoner.io.reading import is_path
from demoner.io.texts import read_inputs
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings, each_source
from demoner.text.documents import split_documents, training_sentences
from demoner.text.leaks import SentenceIndex
from demoner.text.sentence import Sentence
from demoner.text.words import WordStyle

_MOST = 20_000
_MOST_IN_A_POOL = 100_000  # Retrieval gains from more text than self-training reads.


def read_unlabeled(data: Any, settings: ReadSettings, *, is_pool: bool = False) -> list[Sentence]:
    """Distinct sentences without labels, to go with labelled data that `settings` describe."""
    sources = (
        _sentences(source, read_inputs(source, settings, shared_settings=True), settings, ())
        for source in each_source(data)
    )
    return _fixed_sample(chain.from_iterable(sources), _MOST_IN_A_POOL if is_pool else _MOST)


def read_to_label(source: Any, settings: ReadSettings) -> list[Sentence]:
    """Distinct sentences without labels, each with its record's `file` or `id`."""
    sentences = _sentences(source, read_inputs(source, settings), settings, ("file", "id"))
    return _fixed_sample(sentences, _MOST)


def new_sentences(
    records: Sequence[Sentence], style: WordStyle, known: Sequence[Sentence], role: str
) -> list[Sentence]:
    """Each sentence once, but none that holds one of `known` or a good part of one.

    Text that is scored must never be learned from, wherever either copy was cut into sentences.
    """
    distinct = {sentence.key: sentence for sentence in training_sentences(records, style)}
    index = SentenceIndex([*split_documents(known), *split_documents(known, style)], style)
    kept = [sentence for sentence in distinct.values() if not index.overlaps(sentence)]
    if not kept:
        raise DemonerError(f"every {role} sentence is also in the training, dev or test data")
    if len(kept) < len(distinct):
        sentences = plural(len(distinct) - len(kept), f"{role} sentence")
        notice(f"leaving out {sentences} that the training, dev or test data holds too")
    return kept


def _sentences(
    source: Any, batches: Iterable[list[Sentence]], settings: ReadSettings, fields: Sequence[str]
) -> Iterator[Sentence]:
    """Of each record's other fields only `fields` are kept, as one may hold a whole document."""
    style = WordStyle(language=settings.language or WordStyle.language)
    is_empty = True
    for batch in batches:
        for sentence in split_documents(batch, style):
            is_empty = False
            extra = {name: sentence.extra[name] for name in fields if name in sentence.extra}
            yield replace(sentence, spans=(), inner=(), extra=extra)
    if is_empty:
        name = os.fspath(source) if is_path(source) else "the unlabeled data"
        raise DemonerError(f"{name}: there is no text in it")


def _fixed_sample(sentences: Iterable[Sentence], most: int) -> list[Sentence]:
    """At most `most` distinct sentences, drawn in one pass. Of the others only a hash is kept."""
    generator = random.Random(0)
    seen: set[int] = set()
    kept: list[Sentence] = []
    for sentence in sentences:
        if hash(sentence.key) in seen:
            continue
        seen.add(hash(sentence.key))
        if len(kept) < most:
            kept.append(sentence)
        elif (index := generator.randrange(len(seen))) < most:
            kept[index] = sentence
    if len(seen) > most:
        notice(
            f"the unlabeled data: using a fixed sample of {most:,} of its {len(seen):,} sentences"
        )
    return kept
