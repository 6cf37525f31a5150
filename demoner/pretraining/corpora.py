"""The corpora of a pre-training, and what is known of their types."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from demoner.demonstrations.label_words import plain_words
from demoner.errors import DemonerError
from demoner.text.sentence import Sentence

_LONGEST_SENTENCE = 45
# A type is drawn in proportion to its sentences up to this many, so rare ones are not overlearnt.
_PLENTY = 200


class CorpusNotes(BaseModel):
    """What the user says of one corpus. All of it is optional."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    credit: str = ""
    licence: str = ""
    weight: float | None = Field(default=None, gt=0)
    # The ways to word each type, and each broader type. An empty list hides a type in its broader.
    names: dict[str, list[str]] = {}
    broader: dict[str, list[str]] = {}
    # Whether the corpus leaves names unlabelled that its broader types would cover.
    partial: bool = False


class Corpus:
    """Episodes are drawn from one corpus at a time, since O means something else in each."""

    def __init__(self, name: str, sentences: Sequence[Sentence], notes: CorpusNotes) -> None:
        self.name, self.notes = name, notes
        self.sentences = [item for item in sentences if 0 < len(item.words) <= _LONGEST_SENTENCE]
        self.weight = notes.weight or math.sqrt(len(self.sentences))
        self.broader = {label: group for group, own in notes.broader.items() for label in own}
        self.holders: dict[str, list[Sentence]] = {}
        for sentence in self.sentences:
            for label in dict.fromkeys(span.label for span in sentence.spans):
                self.holders.setdefault(label, []).append(sentence)
        if not self.holders:
            raise DemonerError(
                f"{name}: no sentence of up to {_LONGEST_SENTENCE} words holds an entity"
            )
        for label in self.holders:
            if not self.names(label) and label not in self.broader:
                raise DemonerError(f"{name}: {label} has no names, and is in no broader type")
        self.type_weights = [min(_PLENTY, len(found)) for found in self.holders.values()]
        self.proper_types = _proper_types(self.sentences)
        self.common_words = {word for item in self.sentences for word in item.words}

    def names(self, label: str) -> list[str]:
        return self.notes.names.get(label, [plain_words(label)])


def corpus_name(path: str | Path) -> str:
    """A file's name without its folder and suffixes, which is its key in the notes."""
    return Path(path).name.partition(".")[0]


def _proper_types(sentences: Sequence[Sentence]) -> set[str]:
    """The types whose mentions are mostly proper names, going by their capitals."""
    lead: Counter[str] = Counter()
    for sentence in sentences:
        for span in sentence.spans:
            lead[span.label] += 1 if sentence.words[span.end - 1][0].isupper() else -1
    return {label for label, count in lead.items() if count > 0}
