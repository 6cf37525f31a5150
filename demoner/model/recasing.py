"""Reading a word in the letter case that the encoder's vocabulary knows it in."""

from collections.abc import Sequence

from demoner.model.subwords import Ids, Subwords

_LONGEST_ACRONYM = 3
_SHORTEST_HEADLINE = 3


def recased_ids(words: Sequence[str], subwords: Subwords) -> list[Ids]:
    """A cased vocabulary cuts "LONDON" and "london" into pieces, but holds "London" whole."""
    is_headline = len(words) >= _SHORTEST_HEADLINE and " ".join(words).isupper()
    return [_word_ids(word, subwords, is_headline) for word in words]


def _word_ids(word: str, subwords: Subwords, is_headline: bool) -> Ids:
    as_written = subwords.of_word(word)
    unknown = subwords.special.unknown
    if word.isupper() and (is_headline or len(word) > _LONGEST_ACRONYM):
        # A lower id is a more frequent entry, so "WIN" reads as "win" and "JAPAN" as "Japan".
        forms = [subwords.of_word(word.title()), subwords.of_word(word.lower())]
        recased = min(forms, key=lambda ids: (unknown in ids, len(ids), ids))
        is_shorter = len(recased) < len(as_written)
        is_more_frequent = len(recased) == 1 and recased < as_written
        is_better = is_shorter or (is_headline and is_more_frequent)
    elif word.islower() and len(as_written) > 1:
        recased = subwords.of_word(word.title())
        is_better = len(recased) == 1
    else:
        return as_written
    if is_better and unknown not in recased:
        return recased
    return as_written
