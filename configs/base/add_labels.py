"""Add to Few-NERD, by rules, the everyday types that it lacks.

Few-NERD has no dates or numbers, and labels "French" and "France" as it does "Paris".
Usage: python configs/base/add_labels.py FILE... OUTPUT_FOLDER
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from demoner import Sentence, Span
from demoner.io.labelled import read_labelled
from demoner.pretraining.corpora import corpus_name
from demoner.text.schemes import tags_from_spans

PLACES = yaml.safe_load(Path(__file__).with_name("countries.yaml").read_text("utf-8"))
COUNTRIES = set(PLACES["countries"])
NATIONALITIES = {word + ending for word in PLACES["nationalities"] for ending in ("", "s")}

MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
YEAR = r"(?:1\d{3}|20[0-3]\d)(?:[–/-]\d{2,4})?"
DAY = r"[0-3]?\d(?:st|nd|rd|th)?(?:[–-][0-3]?\d)?"
DIGITS = r"\d[\d,]*(?:\.\d+)?"
SPELLED = (
    "(?i:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty|thirty|forty|"
    "fifty|hundreds|thousands|millions|dozens)"
)
NUMBER = rf"(?:{DIGITS}|{SPELLED})(?: (?:hundred|thousand|million|billion))*"
ORDINAL = r"(?:\d+(?:st|nd|rd|th)|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth)"
DATES = [
    rf"(?:{DAY} )?{MONTH}(?: {DAY})?(?:(?: ,)? {YEAR})?",
    rf"(?:(?:early|mid|late) )?(?:{YEAR}s?|{ORDINAL} century)",
    "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    rf"(?:{NUMBER}|one) (?:day|week|month|year|decade)s?(?: (?:later|earlier|ago))?",
    "(?:next|last|this|following|same) (?:week|month|year)|[Tt]oday|yesterday",
]
# An earlier rule wins where two match.
RULES = [
    ("money", rf"(?:US )?[$£€] ?{NUMBER}|{NUMBER} (?:dollars|euros)"),
    ("percent", rf"{NUMBER} (?:%|percent|per cent)"),
    *(("date", pattern) for pattern in DATES),
    ("ordinal", ORDINAL),
    ("number", NUMBER),
    ("nationality", "|".join(sorted(NATIONALITIES, key=lambda word: (-len(word), word)))),
    ("country", "|".join(map(re.escape, sorted(COUNTRIES, key=lambda word: (-len(word), word))))),
]
PATTERNS = [(label, re.compile(rf"(?<!\S)(?:{pattern})(?!\S)")) for label, pattern in RULES]


def retyped(sentence: Sentence, span: Span) -> Span:
    mention = " ".join(sentence.mention(span)).removeprefix("the ")
    if span.label == "location_GPE" and mention in NATIONALITIES:
        return Span(span.start, span.end, "nationality")
    if span.label == "location_GPE" and mention in COUNTRIES:
        return Span(span.start, span.end, "country")
    return span


def matches(sentence: Sentence) -> Iterator[Span]:
    text = " ".join(sentence.words)
    for label, pattern in PATTERNS:
        for match in pattern.finditer(text):
            start = text.count(" ", 0, match.start())
            yield Span(start, start + match[0].count(" ") + 1, label)


def is_in_a_name(sentence: Sentence, span: Span) -> bool:
    """Whether a capitalised word follows, as in "French Revolution", which Few-NERD leaves out."""
    following = sentence.words[span.end : span.end + 1]
    return span.label != "date" and bool(following) and following[0][0].isupper()


def spans_of(sentence: Sentence) -> list[Span]:
    spans = [retyped(sentence, span) for span in sentence.spans]
    for new in matches(sentence):
        is_free = all(new.end <= old.start or old.end <= new.start for old in spans)
        if is_free and not is_in_a_name(sentence, new):
            spans.append(new)
    return sorted(spans)


def main() -> None:
    *paths, folder = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with (folder / f"{corpus_name(path)}.conll").open("w", encoding="utf-8") as output:
            for sentence in read_labelled(path):
                tags = tags_from_spans(spans_of(sentence), len(sentence.words), "iob2")
                for word, tag in zip(sentence.words, tags, strict=True):
                    print(word, tag, file=output)
                print(file=output)


if __name__ == "__main__":
    main()
