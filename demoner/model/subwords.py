"""Words to subword ids. User text never becomes a special token."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer, pre_tokenizers

from demoner.demonstrations.record import VocabularyEntry

Ids = tuple[int, ...]


@dataclass(frozen=True)
class SpecialIds:
    start: int
    separator: int
    unknown: int
    padding: int


class Subwords:
    def __init__(self, serialised: str, special: SpecialIds) -> None:
        """`serialised` is the content of a `tokenizer.json`."""
        self.special = special
        tokenizer = Tokenizer.from_str(serialised)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is then read as plain text.
        if isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel):
            tokenizer.pre_tokenizer.add_prefix_space = True
        self._tokenizer = tokenizer
        # The ids that no word may get.
        added = tokenizer.get_added_tokens_decoder()
        self._reserved = {index for index, token in added.items() if token.special}
        self._reserved |= {special.start, special.separator, special.padding}
        self._reserved.discard(special.unknown)
        self._tokenise = lru_cache(maxsize=20_000)(self._tokenise_word)

    def of_word(self, word: str) -> Ids:
        """At least one id, so that every word can carry a tag."""
        if isinstance(word, VocabularyEntry):
            return self._entry(word) or (self.special.unknown,)
        return self._tokenise(word)

    def continuing(self, piece: str) -> Ids:
        """The vocabulary's entry for `piece` in the middle of a word, if it has one."""
        prefix = getattr(self._tokenizer.model, "continuing_subword_prefix", None) or ""
        return self._entry(prefix + _without_surrogates(piece))

    def of_words(self, words: Sequence[str]) -> Ids:
        return tuple(index for word in words for index in self.of_word(word))

    def as_read(self, word: str) -> str:
        """The word, or the entry that stands for it where it is looked up whole."""
        if isinstance(word, VocabularyEntry):
            return str(self._tokenizer.id_to_token(self.of_word(word)[0]))
        return word

    def random_entries(self, count: int, generator: random.Random) -> tuple[str, ...]:
        vocabulary = self._tokenizer.get_vocab(with_added_tokens=False)
        unwanted = self._reserved | {self.special.unknown}
        entries = sorted(
            entry
            for entry, index in vocabulary.items()
            if index not in unwanted and not entry.startswith("[unused")
        )
        return tuple(VocabularyEntry(entry) for entry in generator.choices(entries, k=count))

    def _entry(self, spelling: str) -> Ids:
        """The one id with this spelling, or none."""
        index = self._tokenizer.token_to_id(spelling)
        if index is None or index in self._reserved:
            return ()
        return (index,)

    def _tokenise_word(self, word: str) -> Ids:
        word = _without_surrogates(word)
        ids = self._tokenizer.encode(word, add_special_tokens=False).ids
        if self._reserved.intersection(ids):
            # SentencePiece vocabularies list the special tokens as ordinary pieces too.
            ids = self._tokenizer.encode(" ".join(word), add_special_tokens=False).ids
        ids = [index for index in ids if index not in self._reserved]
        return tuple(ids) or (self.special.unknown,)


def _without_surrogates(text: str) -> str:
    """The tokenizer refuses a lone surrogate, which JSON input can hold."""
    return text.encode(errors="replace").decode()
