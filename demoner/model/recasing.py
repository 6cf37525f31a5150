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
    own = subwords.of_word(word)
    if word.isupper() and (is_headline or len(word) > _LONGEST_ACRONYM):
        # A lower id is a more frequent entry, so "WIN" reads as "win" and "JAPAN" as "Japan".
        forms = [subwords.of_word(word.title()), subwords.of_word(word.lower())]
        best = min(forms, key=lambda ids: (subwords.special.unknown in ids, len(ids), ids))
        is_better = len(best) < len(own) or (is_headline and len(best) == 1 and best < own)
    elif word.islower() and len(own) > 1:
        best = subwords.of_word(word.title())
        is_better = len(best) == 1
    else:
        return own
    return best if is_better and subwords.special.unknown not in best else own
