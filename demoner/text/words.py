"""Raw text to words, split the way that the training data was."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

import regex

from demoner.text.inner_cuts import cuts_in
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


@dataclass(frozen=True)
class WordStyle:
    """The default cuts finely, so that any mention can be made of whole words."""

    word_joiners: str = "&.'_@"  # Marks that stay inside a word, as in AT&T.
    number_joiners: str = ".,:"  # Marks that stay between digits, as in 1,500.
    clitics: Literal["word", "joined", "apart"] = "word"  # Acme 's | Acme's | Acme ' s
    abbreviations: bool = True  # U.S. and Ltd. keep their last full stop.
    hashtags: bool = False  # #tag and @name are one word.
    by_character: bool = False  # Chinese corpora also split Latin letters and digits.
    inner_cuts: tuple[str, ...] = ()  # Rules that cut inside words, as in l'|Italie.
    language: str = "en"  # Whose rules find the ends of sentences.
    no_stops: tuple[str, ...] = ()  # Words that end no sentence, such as "0." for "1. FC".

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "WordStyle":
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()
        }
        return cls(**fields)

    def split(self, text: str) -> list[Offsets]:
        words = [match.span() for match in _pattern(self).finditer(text)]
        if not (rules := frozenset(self.inner_cuts)):
            return words
        cuts = ([a + at for at in cuts_in(text[a:b], rules)] for a, b in words)
        return [p for (a, b), own in zip(words, cuts, strict=True) for p in pairwise([a, *own, b])]

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "WordStyle":
        """Follow the sentences that came with words, and the default where they show nothing."""
        given = [sentence.words for sentence in sentences if not sentence.raw]
        words = [word for sentence in given for word in sentence]
        seen = Counter(fact for sentence in given for fact in _evidence(sentence))
        latin = [word for word in words if word.isascii() and word.isalnum()]
        default = cls()

        def joins(kind: str, otherwise: bool) -> bool:
            joined, apart = seen[kind, "joined"], seen[kind, "apart"]
            # A lone mark may just be a dash or a quote, so it counts for a third of a joined one.
            return 3 * joined >= apart if joined or apart else otherwise

        in_words = "".join(m for m in _JOINERS if joins(f"a{m}", m in default.word_joiners))
        in_numbers = "".join(
            m
            for m in _JOINERS
            if joins(f"1{m}", m in default.number_joiners or (m in "-/" and "-" in in_words))
        )
        styles: list[Literal["word", "joined", "apart"]] = ["word", "joined", "apart"]
        return cls(
            word_joiners=in_words,
            number_joiners=in_numbers,
            clitics=max(styles, key=lambda style: seen["clitic", style]),
            abbreviations=joins("abbreviation", default.abbreviations),
            hashtags=joins("hashtag", default.hashtags),
            by_character=2 * sum(map(bool, map(_BY_CHARACTER.match, words))) > len(words)
            and 10 * sum(len(word) > 1 for word in latin) <= len(latin),
        )


def _evidence(words: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    for before, word, after in zip(("", *words), words, (*words[1:], ""), strict=False):
        between_words = before[-1:].isalnum() and after[:1].isalnum()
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
        elif len(word) == 1 and word in _JOINERS and between_words:
            if before[-1].isdigit() and after[0].isdigit():
                if word != "," or len(after) == 3:  # Not the comma of "May 3 , 1996".
                    yield f"1{word}", "apart"
            elif word not in ".'":
                yield f"a{word}", "apart"
        else:
            for left, mark, right in _INSIDE.findall(word):
                yield f"{'1' if (left + right).isdigit() else 'a'}{mark}", "joined"
            if word.endswith(".") and word[-2:-1].isalpha():
                yield "abbreviation", "joined"
            if word[:1] in "#@" and word[1:2].isalpha():
                yield "hashtag", "joined"


@lru_cache
def _pattern(style: WordStyle) -> "regex.Pattern[str]":
    # Python's split() takes the controls 1C to 1F for spaces, so we do too.
    grapheme = r"(?![\s\x1c-\x1f])(?:\X(?<!\s)|\S)"
    if style.by_character:
        return regex.compile(grapheme)
    character = rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED}]][\p{{M}}\u00ad\u200c\u200d]*)"
    clitic = rf"{_CLITIC}(?!{character})"
    joints = []
    if marks := style.word_joiners.replace("'", _APOSTROPHES):
        # Split "ended.The", which only lacks a space, but keep "example.com" and "U.S" whole.
        joints.append(rf"(?!(?<=\p{{Ll}}{{2}})\.\p{{Lu}}|(?<=\d).\d)[{regex.escape(marks)}]")
    if style.number_joiners:
        joints.append(rf"(?<=\d)[{regex.escape(style.number_joiners)}](?=\d)")
    if style.clitics == "joined":
        joints.append(f"[{_APOSTROPHES}]")
    stop = {"word": f"(?!{clitic})", "apart": f"(?![{_APOSTROPHES}])", "joined": ""}[style.clitics]
    joint = f"(?:{'|'.join(joints)})?" if joints else ""
    choices = [rf"{character}(?:{stop}{joint}{character})*+", r"\.{2,}|-{2,}", grapheme]
    if style.hashtags:
        choices.insert(0, rf"[#@](?:{character}|_)++")
    if style.abbreviations:
        initial = r"\p{Lu}\.(?=\s+\S)"
        dotted = rf"(?:{_ABBREVIATIONS})\.|(?:\p{{LC}}\.){{2,8}}(?!{character}|-\w)|{initial}"
        choices.insert(0, dotted)
    if "." in style.word_joiners:
        choices.insert(0, r"https?://[!-~]*[\w/]")
    if style.clitics == "word":
        choices.insert(0, clitic)
    return regex.compile("|".join(choices), regex.V1)
