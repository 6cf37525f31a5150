"""Raw text, to learn from or to label."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from demoner.errors import DemonerError
from demoner.io.readers import read_inputs
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings, each_source
from demoner.text.documents import split_documents, training_sentences
from demoner.text.sentence import Sentence
from demoner.text.words import WordStyle

_MOST = 20_000
_MOST_IN_A_POOL = 100_000  # Retrieval gains from more text than self-training reads.


def read_unlabeled(data: Any, settings: ReadSettings, *, is_pool: bool = False) -> list[Sentence]:
    """Sentences without their labels, to go with labelled data that `settings` describe."""

    def sentences(source: Any) -> Iterator[Sentence]:
        columns = None if _name(source).endswith(".txt") else settings.columns
        own = ReadSettings(encoding=settings.encoding, columns=columns, language=settings.language)
        return _sentences(source, own, ())

    every = chain.from_iterable(map(sentences, each_source(data)))
    return _fixed_sample(every, _MOST_IN_A_POOL if is_pool else _MOST)


def read_to_label(source: Any, settings: ReadSettings) -> list[Sentence]:
    """Sentences without their labels, each with its record's `file` or `id`."""
    return _fixed_sample(_sentences(source, settings, ("file", "id")), _MOST)


def _fixed_sample(sentences: Iterable[Sentence], most: int) -> list[Sentence]:
    """Drawn in one pass, so that much text needs no more memory."""
    kept: list[Sentence] = []
    generator, count = random.Random(0), 0
    for count, sentence in enumerate(sentences, 1):
        if len(kept) < most:
            kept.append(sentence)
        elif (place := generator.randrange(count)) < most:
            kept[place] = sentence
    if count > most:
        notice(f"the unlabeled data: using a fixed sample of {most:,} of its {count:,} sentences")
    return kept


def _name(source: Any) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the unlabeled data"


def _sentences(source: Any, settings: ReadSettings, fields: Sequence[str]) -> Iterator[Sentence]:
    """Only `fields` are kept, since another may hold a whole document."""
    is_empty = True
    for batch in read_inputs(source, settings):
        for sentence in split_documents(batch, WordStyle(language=settings.language or "en")):
            is_empty = False
            extra = {name: sentence.extra[name] for name in fields if name in sentence.extra}
            yield replace(sentence, spans=(), inner=(), extra=extra)
    if is_empty:
        raise DemonerError(f"{_name(source)}: there is no text in it")


def new_sentences(
    records: Sequence[Sentence], style: WordStyle, known: Sequence[Sentence], role: str
) -> list[Sentence]:
    """Each sentence once, but none of `known`: text that is scored is never learned from."""
    found = {s.key: s for s in training_sentences(records, style)}
    labelled = found.keys() & {
        s.key for s in (*split_documents(known), *split_documents(known, style))
    }
    if len(labelled) == len(found):
        raise DemonerError(f"every {role} sentence is also in the training, dev or test data")
    if labelled:
        sentences = plural(len(labelled), f"{role} sentence")
        notice(f"leaving out {sentences} that the training, dev or test data holds too")
    return [item for key, item in found.items() if key not in labelled]
