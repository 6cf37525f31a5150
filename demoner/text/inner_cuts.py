"""Cutting inside words, where the training data's entities start or end there.

A rule is LEFT|RIGHT, and cuts a word between the two. Each side is one of these:

    *         anything
    *- or -*  anything that ends or starts with that mark
    <Aaa0>    anything of that shape
    l'        exactly that text

A rule with no bar names a script whose every character is a word. Rules are stored with a model,
which may be published, so the only exact text that is learned is a short affix.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from statistics import fmean

import regex

_ANY = "*"
_FEWEST_STEMS = 2
_LEAST_SHARE = 0.3
_LONGEST_SPACED_WORD = 12
_LONGEST_CUT_WORD = 100
_GRAPHEME = regex.compile(r"\X")
_SUFFIX = regex.compile(r"[\p{P}]?(?:[\p{Ll}\p{Lo}]\p{M}*){1,4}")
_PREFIX = regex.compile(r"(?:\p{Ll}\p{M}*){1,2}|(?:\p{Lo}\p{M}*){1,3}|\p{L}{1,4}['’]")
_WITHOUT_TEXT = re.compile(r"[\W_]*|<[Aa0\W_]+>")

Cut = tuple[str, int]  # A word, and a place inside it.


@lru_cache(maxsize=20_000)
def script_of(character: str) -> str:
    """HANGUL, THAI, LATIN and so on; nothing for what is no letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def shape_of(text: str) -> str:
    """A for each capital, a for any other letter and 0 for a digit: "Ab-12" gives "<Aa-00>"."""
    classes = []
    for character in text:
        if character.isupper():
            classes.append("A")
        elif character.isalpha():
            classes.append("a")
        elif character.isalnum():
            classes.append("0")
        else:
            classes.append(character)
    return f"<{''.join(classes)}>"


def spells_a_word(rule: str) -> bool:
    """Whether a rule holds more of the training text than an affix. Older models' rules may."""
    left, bar, right = rule.partition("|")
    if not bar:
        return False
    if _WITHOUT_TEXT.fullmatch(left):
        return not (_WITHOUT_TEXT.fullmatch(right) or _SUFFIX.fullmatch(right))
    return not (_PREFIX.fullmatch(left) and _WITHOUT_TEXT.fullmatch(right))


@lru_cache(maxsize=50_000)
def cuts_in(word: str, rules: frozenset[str]) -> tuple[int, ...]:
    cuts = []
    starts = [match.start() for match in _GRAPHEME.finditer(word)]
    for before, at in pairwise(starts):
        is_by_character = script_of(word[before]) in rules or script_of(word[at]) in rules
        is_short = len(word) < _LONGEST_CUT_WORD
        if is_by_character or (is_short and not rules.isdisjoint(_rules_at(word, at))):
            cuts.append(at)
    return tuple(cuts)


def _rules_at(word: str, at: int) -> list[str]:
    """Every rule that would make this cut."""
    return [*_wide_rules(word, at), *_narrow_rules(word, at), f"{word[:at]}|{word[at:]}"]


def _wide_rules(word: str, at: int) -> list[str]:
    """The rules that look at one side only, the widest first."""
    left, right = word[:at], word[at:]
    rules = []
    if not left[-1].isalnum():
        rules.append(f"{_ANY}{left[-1]}|{_ANY}")
    if not right[0].isalnum():
        rules.append(f"{_ANY}|{right[0]}{_ANY}")
    return [*rules, f"{_ANY}|{right}", f"{left}|{_ANY}"]


def _narrow_rules(word: str, at: int) -> list[str]:
    """The rules that look at both sides, the narrowest first."""
    left, right = word[:at], word[at:]
    left_shape, right_shape = shape_of(left), shape_of(right)
    return [f"{left_shape}|{right}", f"{left}|{right_shape}", f"{left_shape}|{right_shape}"]


def learn_rules(cuts: Iterable[Cut], words: Iterable[str]) -> tuple[str, ...]:
    """Rules that make all of `cuts`. `words` is all the text.

    A rule is as wide as the data supports, so that one slip in labelling splits few words.
    """
    cuts, vocabulary = list(cuts), set(words)
    scripts = frozenset(_scripts_without_word_edges(cuts, vocabulary))
    cuts = [(word, at) for word, at in cuts if at not in cuts_in(word, scripts)]
    supported = _supported_rules(cuts, vocabulary)
    rules = set(scripts)
    for word, at in cuts:
        wide = [rule for rule in _wide_rules(word, at) if rule in supported]
        narrow = _narrow_rules(word, at)
        wordless = (rule for rule in [*wide, *narrow] if not spells_a_word(rule))
        rules.add(next(wordless, narrow[-1]))
    return tuple(sorted(rules))


def _supported_rules(cuts: list[Cut], vocabulary: set[str]) -> set[str]:
    """The wide rules that several words need, and a fair share of the words that they cut."""
    if not cuts:
        return set()
    needed_by: dict[str, set[str]] = defaultdict(set)
    for word, at in cuts:
        for rule in _wide_rules(word, at):
            needed_by[rule].add(word)
    applied: Counter[str] = Counter()
    for word in vocabulary:
        for at in range(1, min(len(word), _LONGEST_CUT_WORD)):
            applied.update(rule for rule in _wide_rules(word, at) if rule in needed_by)
    return {
        rule
        for rule, stems in needed_by.items()
        if len(stems) >= max(_FEWEST_STEMS, _LEAST_SHARE * applied[rule])
    }


def _scripts_without_word_edges(cuts: list[Cut], vocabulary: set[str]) -> Iterator[str]:
    """Of the scripts that are cut, those with a syllable to a character, or with no spaces."""
    letters = [letter for word, at in cuts for letter in word[at - 1 : at + 1]]
    example_of = {script_of(letter): letter for letter in letters if letter.isalpha()}
    for script, letter in example_of.items():
        lengths = [len(word) for word in vocabulary if script_of(word[0]) == script] or [0]
        is_caseless = letter.upper() == letter.lower()
        is_unspaced = is_caseless and fmean(lengths) > _LONGEST_SPACED_WORD
        if script and (unicodedata.east_asian_width(letter) == "W" or is_unspaced):
            yield script
