"""A tagger's demonstrations, as its manifest stores them."""

from typing import Any

from pydantic import BaseModel

from demoner.demonstrations.record import VocabularyEntry
from demoner.model.demo_source import DemoSource, FixedSource
from demoner.text.sentence import Offsets, Sentence, Span

LABELLED_SENTENCES = "labelled sentences"
RAW_TEXT = "raw text"


class FixedDemonstration(BaseModel):
    """The words that follow every input. `{"entry": word}` is looked up whole in the vocabulary."""

    parts: list[list[Any]]
    holds_text: bool

    @property
    def user_text(self) -> str | None:
        return LABELLED_SENTENCES if self.holds_text and self.parts else None

    def source(self) -> FixedSource:
        parts = tuple(tuple(_restored_word(word) for word in part) for part in self.parts)
        return FixedSource(parts, self.holds_text)


class PoolSentence(BaseModel):
    text: str
    words: tuple[Offsets, ...]
    spans: tuple[Span, ...]


class Pool(BaseModel):
    """What a strategy chooses from for each input: labelled sentences, or else raw ones."""

    label_words: dict[str, str]
    pool: list[PoolSentence]
    raw: list[str] = []
    names_first: bool = False

    @property
    def user_text(self) -> str:
        return RAW_TEXT if self.raw else LABELLED_SENTENCES

    def sentences(self) -> list[Sentence]:
        labelled = [Sentence(stored.text, stored.words, stored.spans) for stored in self.pool]
        return labelled + [Sentence.from_words(text.split()) for text in self.raw]


def stored_demonstrations(source: DemoSource) -> FixedDemonstration | Pool:
    if isinstance(source, FixedSource):
        parts = [[_stored_word(word) for word in part] for part in source.parts]
        return FixedDemonstration(parts=parts, holds_text=source.holds_text)
    pool = []
    raw = []
    for sentence in source.pool:
        if source.strategy.draws_on_raw_text:
            raw.append(" ".join(sentence.words))
        else:
            stored = PoolSentence(text=sentence.text, words=sentence.offsets, spans=sentence.spans)
            pool.append(stored)
    label_words = dict(source.render.label_words)
    return Pool(label_words=label_words, pool=pool, raw=raw, names_first=source.render.names_first)


def _stored_word(word: str) -> str | dict[str, str]:
    return {"entry": word} if isinstance(word, VocabularyEntry) else word


def _restored_word(stored: str | dict[str, str]) -> str:
    return stored if isinstance(stored, str) else VocabularyEntry(stored["entry"])
