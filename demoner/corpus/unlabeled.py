"""Raw text for self-training."""

import os
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from demoner.corpus.documents import as_input, split_documents, training_sentences
from demoner.corpus.readers import read_inputs
from demoner.corpus.sampling import fixed_sample
from demoner.corpus.sentence import Sentence
from demoner.corpus.words import WordStyle
from demoner.errors import DemonerError
from demoner.reporting import notice, plural
from demoner.settings import ReadSettings

_MOST = 20_000


def read_unlabeled(source: Any, settings: ReadSettings) -> list[Sentence]:
    """Records without their labels. A long file gives a fixed sample, in bounded memory."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "the unlabeled data"
    # The settings describe the labelled data, and raw text seldom has its format.
    columns = None if name.endswith(".txt") else settings.columns
    settings = ReadSettings(encoding=settings.encoding, columns=columns)
    kept: list[Sentence] = []
    generator, count = random.Random(0), 0
    for batch in read_inputs(source, settings):
        for record in filter(lambda item: item.offsets, batch):
            count += 1
            if len(kept) < _MOST:
                kept.append(record)
            elif (place := generator.randrange(count)) < _MOST:
                kept[place] = record
    if not kept:
        raise DemonerError(f"{name}: there is no text in it")
    if count > _MOST:
        notice(f"{name}: using a fixed sample of {_MOST:,} of its {count:,} records")
    return [replace(record, spans=()) for record in kept]


def new_sentences(
    records: Sequence[Sentence], style: WordStyle, known: Sequence[Sentence]
) -> list[Sentence]:
    """Each sentence once, but none of `known`: text that is scored is never learned from."""

    def letters(sentence: Sentence) -> str:
        return "".join(sentence.words)

    found = {letters(s): s for s in training_sentences(as_input(item, style) for item in records)}
    labelled = found.keys() & map(letters, split_documents(known))
    if len(labelled) == len(found):
        raise DemonerError("every unlabeled sentence is also in the training, dev or test data")
    if labelled:
        sentences = plural(len(labelled), "unlabeled sentence")
        notice(f"leaving out {sentences} that the training, dev or test data holds too")
    return fixed_sample([item for key, item in found.items() if key not in labelled], _MOST)
