"""Raw text for self-training."""

import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from demoner.corpus.documents import split_documents, training_sentences
from demoner.corpus.readers import read_inputs
from demoner.corpus.sentence import Sentence
from demoner.corpus.words import WordStyle
from demoner.errors import DemonerError
from demoner.runtime.reporting import notice, plural
from demoner.settings import ReadSettings, each_source

_MOST = 20_000
_MOST_IN_A_POOL = 100_000  # Retrieval gains from more text than self-training reads.


def read_unlabeled(data: Any, settings: ReadSettings, *, is_pool: bool = False) -> list[Sentence]:
    """Sentences without their labels. Much text gives a fixed sample, in bounded memory."""
    kept: list[Sentence] = []
    generator, count, most = random.Random(0), 0, _MOST_IN_A_POOL if is_pool else _MOST
    for source in each_source(data):
        for sentence in _sentences(source, settings):
            count += 1
            if len(kept) < most:
                kept.append(sentence)
            elif (place := generator.randrange(count)) < most:
                kept[place] = sentence
    if count > most:
        notice(f"the unlabeled data: using a fixed sample of {most:,} of its {count:,} sentences")
    return kept


def _sentences(source: Any, settings: ReadSettings) -> Iterator[Sentence]:
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the unlabeled data"
    # The settings describe the labelled data, and raw text seldom has its format.
    columns = None if name.endswith(".txt") else settings.columns
    is_empty = True
    for batch in read_inputs(source, ReadSettings(encoding=settings.encoding, columns=columns)):
        for sentence in split_documents(batch, WordStyle(language=settings.language or "en")):
            is_empty = False
            yield replace(sentence, spans=(), extra={})  # Other fields may hold a whole document.
    if is_empty:
        raise DemonerError(f"{name}: there is no text in it")


def new_sentences(
    records: Sequence[Sentence], style: WordStyle, known: Sequence[Sentence]
) -> list[Sentence]:
    """Each sentence once, but none of `known`: text that is scored is never learned from."""
    found = {s.key: s for s in training_sentences(records, style)}
    labelled = found.keys() & {
        s.key for s in (*split_documents(known), *split_documents(known, style))
    }
    if len(labelled) == len(found):
        raise DemonerError("every unlabeled sentence is also in the training, dev or test data")
    if labelled:
        sentences = plural(len(labelled), "unlabeled sentence")
        notice(f"leaving out {sentences} that the training, dev or test data holds too")
    return [item for key, item in found.items() if key not in labelled]
