"""Cutting inside words, where the training data's entities start or end there."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from statistics import fmean

import regex

# A rule is LEFT|RIGHT, and cuts a word between the two. A side is that whole part of the word,
# or * for anything, or *X and X* for a part that ends or starts with the mark X. A rule with no
# bar names a script whose every character is a word.
ANY = "*"

_FEWEST_STEMS = 2
_LEAST_SHARE = 0.3
_LONGEST_SPACED_WORD = 12
_GRAPHEME = regex.compile(r"\X")


@lru_cache(maxsize=20_000)
def script_of(character: str) -> str:
    """HANGUL, THAI, LATIN and so on; nothing for what is no letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def cuts_in(word: str, rules: frozenset[str]) -> Iterator[int]:
    starts = [match.start() for match in _GRAPHEME.finditer(word)]
    for before, at in zip(starts, starts[1:], strict=False):
        is_by_character = script_of(word[before]) in rules or script_of(word[at]) in rules
        if is_by_character or (len(word) < 100 and not rules.isdisjoint(_rules_at(word, at))):
            yield at


def _rules_at(word: str, at: int) -> list[str]:
    """Every rule that would make this cut, from the widest to the narrowest."""
    left, right = word[:at], word[at:]
    after = [f"{ANY}{left[-1]}|{ANY}"] * (not left[-1].isalnum())
    before = [f"{ANY}|{right[0]}{ANY}"] * (not right[0].isalnum())
    return [*after, *before, f"{ANY}|{right}", f"{left}|{ANY}", f"{left}|{right}"]


def learn_rules(cuts: Iterable[tuple[str, int]], words: Iterable[str]) -> tuple[str, ...]:
    """Rules that make all of `cuts`, each a word and a place in it. `words` is all the text.

    A rule is as wide as the data supports, so that one slip in labelling splits only its own word.
    """
    cuts, counts = list(cuts), Counter(words)
    rules = frozenset(_scripts_without_word_edges(cuts, counts))
    cuts = [(word, at) for word, at in cuts if at not in cuts_in(word, rules)]
    stems: dict[str, set[str]] = defaultdict(set)
    for word, at in cuts:
        for rule in _rules_at(word, at):
            stems[rule].add(word)
    touched = Counter(
        rule
        for word in (counts if cuts else ())
        for at in range(1, min(len(word), 100))
        for rule in _rules_at(word, at)
        if rule in stems
    )

    def is_supported(rule: str) -> bool:
        return len(stems[rule]) >= max(_FEWEST_STEMS, _LEAST_SHARE * touched[rule])

    def widest(options: list[str]) -> str:
        return next(filter(is_supported, options), options[-1])

    return tuple(sorted(rules | {widest(_rules_at(word, at)) for word, at in cuts}))


def _scripts_without_word_edges(cuts: list[tuple[str, int]], words: Iterable[str]) -> Iterator[str]:
    """Of the scripts that are cut, those with a syllable to a character, or with no spaces."""
    letters = [word[at + step] for word, at in cuts for step in (-1, 0)]
    for script, letter in {script_of(letter): letter for letter in letters}.items():
        lengths = [len(word) for word in words if script_of(word[0]) == script] or [0]
        is_unspaced = letter.upper() == letter.lower() and fmean(lengths) > _LONGEST_SPACED_WORD
        if script and (unicodedata.east_asian_width(letter) == "W" or is_unspaced):
            yield script
