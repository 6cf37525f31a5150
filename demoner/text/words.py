"""Raw text to words, split the way that the training data was."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal, get_args

import regex

from demoner.text import inner_cuts, stops
from demoner.text.sentence import UNSPACED, Offsets, Sentence

_JOINERS = "-/&.'_@+:,"
_APOSTROPHES = "'’"
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Dr|Prof|Sr|Jr|St|Mt|Ft|Gen|Col|Lt|Sgt|Capt|Gov|Sen|Rep|Rev|Inc|Corp|Co|Cos|Ltd|Bros|"
    "Ave|Blvd|Jan|Feb|Aug|Sept|Oct|Nov|Dec|Calif|Fla|vs|etc"
)
_ABBREVIATION = regex.compile(rf"{_ABBREVIATIONS}|\p{{Lu}}")
_CLITIC = rf"(?i:[{_APOSTROPHES}](?:s|re|ve|ll|d|m)|n[{_APOSTROPHES}]t)"
_BY_CHARACTER = regex.compile(f"[{UNSPACED}]")
_IS_CLITIC = regex.compile(_CLITIC)
_ENDS_IN_CLITIC = regex.compile(rf"\w{_CLITIC}$")
_INSIDE = regex.compile(rf"(?<=(\w))([{regex.escape(_JOINERS)}])(?=(\w))")

# Parts of the pattern for one word.
# Python's split() takes the controls 1C to 1F for spaces, so we do too.
_GRAPHEME = r"(?![\s\x1c-\x1f])(?:\X(?<!\s)|\S)"
# A letter or digit, with its accents and any invisible marks after it.
_LETTER = rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED}]][\p{{M}}\u00ad\u200c\u200d]*)"
_WHOLE_CLITIC = rf"{_CLITIC}(?!{_LETTER})"
_LINK = r"https?://[!-~]*[\w/]"
_DOTTED_LETTERS = rf"(?:\p{{LC}}\.){{2,8}}(?!{_LETTER}|-\w)"
_INITIAL = r"\p{Lu}\.(?=\s+\S)"
_HASHTAG = rf"[#@](?:{_LETTER}|_)++"
_DOTS_OR_DASHES = r"\.{2,}|-{2,}"

Clitics = Literal["word", "joined", "apart"]


@dataclass(frozen=True)
class WordStyle:
    """The default cuts finely, so that any mention can be made of whole words."""

    word_joiners: str = "&.'_@"  # Marks that stay inside a word, as in AT&T.
    number_joiners: str = ".,:"  # Marks that stay between digits, as in 1,500.
    clitics: Clitics = "word"  # Acme 's | Acme's | Acme ' s
    abbreviations: bool = True  # U.S. and Ltd. keep their last full stop.
    hashtags: bool = False  # #tag and @name are one word.
    by_character: bool = False  # Chinese corpora also split Latin letters and digits.
    inner_cuts: tuple[str, ...] = ()  # Rules that cut inside words, as in l'|Italie.
    language: str = "en"  # Whose rules find the ends of sentences.
    no_stops: tuple[str, ...] = ()  # Words that end no sentence, such as "0." for "1. FC".

    @property
    def holds_text(self) -> bool:
        """Whether a rule spells out a word of the training text, as only older models' may."""
        if any(map(inner_cuts.spells_a_word, self.inner_cuts)):
            return True
        return any(map(stops.spells_a_word, self.no_stops))

    def split(self, text: str) -> list[Offsets]:
        words = [match.span() for match in _pattern(self).finditer(text)]
        if not self.inner_cuts:
            return words
        rules = frozenset(self.inner_cuts)
        pieces: list[Offsets] = []
        for start, end in words:
            cuts = [start + at for at in inner_cuts.cuts_in(text[start:end], rules)]
            pieces += pairwise([start, *cuts, end])
        return pieces

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "WordStyle":
        """Follow the sentences that came with words, and the default where they show nothing."""
        given = [sentence.words for sentence in sentences if not sentence.raw]
        seen = Counter(habit for words in given for habit in _habits(words))
        default = cls()

        def is_joined(kind: str, otherwise: bool) -> bool:
            joined, apart = seen[kind, "joined"], seen[kind, "apart"]
            if not (joined or apart):
                return otherwise
            # A lone mark may just be a dash or a quote, so it counts for a third of a joined one.
            return 3 * joined >= apart

        word_joiners = "".join(
            mark for mark in _JOINERS if is_joined(f"a{mark}", mark in default.word_joiners)
        )
        # A corpus that keeps "well-known" whole is taken to keep "2-1" and "1/2" whole too.
        likely = default.number_joiners + ("-/" if "-" in word_joiners else "")
        number_joiners = "".join(mark for mark in _JOINERS if is_joined(f"1{mark}", mark in likely))
        return cls(
            word_joiners=word_joiners,
            number_joiners=number_joiners,
            clitics=max(get_args(Clitics), key=lambda way: seen["clitic", way]),
            abbreviations=is_joined("abbreviation", default.abbreviations),
            hashtags=is_joined("hashtag", default.hashtags),
            by_character=_is_by_character([word for words in given for word in words]),
        )


def _is_by_character(words: list[str]) -> bool:
    """Whether a corpus is mostly Chinese, and has Latin letters and digits one to a word too."""
    unspaced = sum(_BY_CHARACTER.match(word) is not None for word in words)
    latin = [word for word in words if word.isascii() and word.isalnum()]
    longer = sum(len(word) > 1 for word in latin)
    return 2 * unspaced > len(words) and 10 * longer <= len(latin)


def _habits(words: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """What a sentence shows of its corpus' words: a kind of thing, and how it is written.

    The kind "a-" is a hyphen between letters, and "1-" one between digits.
    """
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        is_between_words = before[-1:].isalnum() and after[:1].isalnum()
        if _IS_CLITIC.fullmatch(word):
            yield "clitic", "word"
        elif _ENDS_IN_CLITIC.search(word):
            yield "clitic", "joined"
        elif word in _APOSTROPHES and _IS_CLITIC.fullmatch(word + after):
            yield "clitic", "apart"
        elif word == "." and after and _ABBREVIATION.fullmatch(before):
            yield "abbreviation", "apart"
            yield "a.", "apart"
        elif word in ("#", "@") and after[:1].isalpha():
            yield "hashtag", "apart"
        elif len(word) == 1 and word in _JOINERS and is_between_words:
            if before[-1].isdigit() and after[0].isdigit():
                if word != "," or len(after) == 3:  # Not the comma of "May 3 , 1996".
                    yield f"1{word}", "apart"
            elif word not in ".'":
                yield f"a{word}", "apart"
        else:
            yield from _habits_inside(word)


def _habits_inside(word: str) -> Iterator[tuple[str, str]]:
    for left, mark, right in _INSIDE.findall(word):
        neighbours = "1" if (left + right).isdigit() else "a"
        yield neighbours + mark, "joined"
    if word.endswith(".") and word[-2:-1].isalpha():
        yield "abbreviation", "joined"
    if word[:1] in "#@" and word[1:2].isalpha():
        yield "hashtag", "joined"


@lru_cache
def _pattern(style: WordStyle) -> "regex.Pattern[str]":
    """One word is the first of the choices that matches."""
    if style.by_character:
        return regex.compile(_GRAPHEME)
    choices = []
    if style.clitics == "word":
        choices.append(_WHOLE_CLITIC)
    if "." in style.word_joiners:
        choices.append(_LINK)
    if style.abbreviations:
        choices += [rf"(?:{_ABBREVIATIONS})\.", _DOTTED_LETTERS, _INITIAL]
    if style.hashtags:
        choices.append(_HASHTAG)
    choices += [_run_of_letters(style), _DOTS_OR_DASHES, _GRAPHEME]
    return regex.compile("|".join(choices), regex.V1)


def _run_of_letters(style: WordStyle) -> str:
    joints = []
    if style.word_joiners:
        marks = regex.escape(style.word_joiners.replace("'", _APOSTROPHES))
        # Split "ended.The", which only lacks a space, but keep "example.com" and "U.S" whole.
        joints.append(rf"(?!(?<=\p{{Ll}}{{2}})\.\p{{Lu}}|(?<=\d).\d)[{marks}]")
    if style.number_joiners:
        joints.append(rf"(?<=\d)[{regex.escape(style.number_joiners)}](?=\d)")

    if style.clitics == "joined":
        joints.append(f"[{_APOSTROPHES}]")
        not_at_end = ""
    elif style.clitics == "word":
        not_at_end = f"(?!{_WHOLE_CLITIC})"
    else:
        not_at_end = f"(?![{_APOSTROPHES}])"
    joint = f"(?:{'|'.join(joints)})?" if joints else ""
    return rf"{_LETTER}(?:{not_at_end}{joint}{_LETTER})*+"
